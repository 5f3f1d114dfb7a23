PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check
# It takes more workers than cores to keep two cores busy, since many tests wait for a device.
PYTEST = OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --dist worksteal

.PHONY: demo panel test test-all simulate lint benchmark stand pictures models example values

demo: $(VENV)/.run
	$(BIN)/bluesday demo

panel: $(VENV)/.run
	$(BIN)/bluesday demo --panel

test: $(VENV)/.test
	$(PYTEST) --numprocesses 4 -m "not slow"

test-all: $(VENV)/.test
	$(PYTEST) --numprocesses 3

# STEPS=1000000 runs longer, and SEED=N begins at another seed.
simulate: $(VENV)/.test
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.simulation $(if $(STEPS),--steps $(STEPS)) $(if $(SEED),--seed $(SEED))

lint: $(VENV)/.dev $(VENV)/.train
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	shellcheck firmware/deploy/install.sh firmware/deploy/vendor-data tests/virtual_pi/guest/board.sh .ci/run

benchmark: $(VENV)/.test
	$(BIN)/python -m tests.benchmarks.speed
	$(BIN)/python -m tests.benchmarks.learnt
	$(BIN)/python -m tests.benchmarks.latency
	$(BIN)/python -m tests.benchmarks.footprint
	$(BIN)/python -m tests.benchmarks.history

stand:
	$(PYTHON) -m docs.stand.export

pictures: $(VENV)/.test $(VENV)/.dev
	$(BIN)/python -m docs.images.draw

example: $(VENV)/.run
	$(BIN)/python -m firmware.config > firmware/deploy/settings.toml

values: $(VENV)/.run
	$(BIN)/python -m procedure.solver

# docs/training.md explains PHOTOS, PICTURES and FROM.
models: $(VENV)/.train $(PICTURES) $(FROM)
	$(BIN)/python -m vision.training.train $(if $(PHOTOS),--photos "$(PHOTOS)") \
		$(if $(PICTURES),--pictures "$(PICTURES)") $(if $(FROM),--start-from "$(FROM)")

# Pictures without dice, and typefaces, out of Debian's packages. It needs no root.
FONTS = bebas-neue cabin comic-neue font-awesome league-spartan liberation2 lobster quicksand roboto-slab symbola
build/pictures:
	mkdir -p $@.new/backdrops $@.new/fonts
	cd $@.new && apt-get download openclipart-png python3-skimage $(FONTS:%=fonts-%)
	cd $@.new && for deb in *.deb; do dpkg -x $$deb debs; done
	find $@.new/debs/usr/share/fonts -type f -name '*.[ot]tf' ! -name '*webfont*' ! -name '*Thin*' -exec mv {} $@.new/fonts ';'
	mv $@.new/debs/usr/share/openclipart/png $@.new/art
	cd $@.new/debs/usr/lib/python3/dist-packages/skimage/data && mv astronaut.png brick.png camera.png \
		chelsea.png coffee.png grass.png gravel.png rocket.jpg $(CURDIR)/$@.new/backdrops
	rm -r $@.new/debs $@.new/*.deb && mv $@.new $@

# The models of a commit, such as build/models-4a899f7.
build/models-%:
	mkdir -p $@.new && git archive $*:vision/models | tar -x -C $@.new && mv $@.new $@

# These two need root on Debian 12, and the packages that docs/virtual-pi.md names.
.PHONY: virtual-pi virtual-pi-short

virtual-pi: $(VENV)/.test $(VENV)/.dev
	$(BIN)/python -m pytest --verbose tests/virtual_pi

virtual-pi-short: $(VENV)/.test
	$(BIN)/python -m pytest --verbose --numprocesses 2 --dist loadfile \
		tests/virtual_pi/test_short_pass.py tests/virtual_pi/test_arm64.py

$(VENV)/.run: pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Bluesday needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

# The tests run picamera2 on a stand-in libcamera. Its other dependencies only save files, and
# some need a compiler.
$(VENV)/.test: $(VENV)/.run
	$(PIP) --editable '.[test]'
	$(PIP) --no-deps picamera2 videodev2
	touch $@

$(VENV)/.dev: $(VENV)/.run
	$(PIP) --editable '.[dev,heic]'
	touch $@

$(VENV)/.train: $(VENV)/.run
	$(PIP) --editable '.[train]'
	touch $@
