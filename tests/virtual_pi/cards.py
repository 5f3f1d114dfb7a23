"""A card as Imager leaves it, and what its owner does with it on a laptop."""

import sys

from tests.samples import ROOT
from tests.virtual_pi.building import run, write

LOG = "/boot/firmware/bluesday-log.txt"
FROM_IMAGER = {
    "cmdline.txt": "console=tty1 ds=nocloud;i=rpi-imager-1 resize\n",
    "meta-data": "instance-id: rpi-imager-1\ndsmode: local\n",
    "user-data": "#cloud-config\nusers:\n- name: pi\nruncmd:\n- echo ran >>/var/log/imagers-command\n",
}
# What a time service does: adjtimex with ADJ_MAXERROR, and an error of nothing.
SET_CLOCK = """python3 -IS -c 'import ctypes; ctypes.CDLL(None).adjtimex((ctypes.c_int * 52)(4))'"""


def new_card(folder, source=ROOT):
    """Imager's files, and Bluesday as the card.py in `source` adds it."""
    for name, text in FROM_IMAGER.items():
        write(folder / name, text)
    put_bluesday_on(folder, source)
    return folder


def put_bluesday_on(card, source=ROOT):
    run(sys.executable, "-IS", source / "firmware/deploy/card.py", card)


def log(pi):
    return pi.sh(f"cat {LOG}", check=False).out
