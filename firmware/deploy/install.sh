#!/usr/bin/env bash
# Installs Bluesday as a service on Raspberry Pi OS, Bookworm or Trixie.
set -euo pipefail

usage() {
  cat <<'END'
Usage: sudo firmware/deploy/install.sh [options]

Run it again to upgrade, or after it was interrupted. Settings and history are always kept.

  --panel       serve the web page to the home network, behind a token
  --no-panel    stop doing so (with neither, an upgrade keeps your choice)
  --stick       ready SPI for a stick of WS2812 pixels, even if the settings have none yet
  --no-start    leave the service to start at the next boot
  --user NAME   whose settings and history to use (whoever ran sudo)
  --dry-run     print the steps and change nothing
  --uninstall   remove the service and the program
END
}

# One for each run-time dependency in pyproject.toml but OpenCV; a test keeps the two in step.
LIBRARIES=(
  python3-av python3-flask python3-gpiozero python3-icalendar python3-ifaddr python3-luma.lcd
  python3-luma.oled python3-numpy python3-paho-mqtt python3-picamera2 python3-pil
  python3-qrcode python3-tomlkit python3-tqdm python3-waitress
)
# apt upgrades only what is named, and a new picamera2 fails on an old libcamera.
TOOLS=(python3-hatchling python3-lgpio python3-libcamera python3-pip python3-spidev python3-venv)

# DESTDIR moves everything under another root, as for building an image.
PREFIX=/opt/bluesday
VENV=${DESTDIR:-}$PREFIX
UNIT=${DESTDIR:-}/etc/systemd/system/bluesday.service
LINK=${DESTDIR:-}/usr/local/bin/bluesday
WIFI=${DESTDIR:-}/etc/NetworkManager/conf.d/bluesday-wifi.conf
BOOT_CONFIG=${DESTDIR:-}/boot/firmware/config.txt
# What vendor-data leaves, to upgrade from the card.
CARD_UNIT=${DESTDIR:-}/etc/systemd/system/bluesday-card.service
CARD_WARNING=${DESTDIR:-}/run/bluesday-upgrade-failed
HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PANEL_FLAGS=" --panel --host 0.0.0.0"

fail() {
  echo "install.sh: $*" >&2
  exit 2
}

run() {
  [ -n "${quiet:-}" ] || echo "+ $*"
  [ -n "$dry_run" ] || "$@" || fail "that step failed. Mend what it says above, and run this again."
}

as_owner() {
  run runuser -u "$owner" -- env "XDG_CONFIG_HOME=$config" "XDG_DATA_HOME=$data" "BLUESDAY_HOME=$home" "$@"
}

# What an earlier installation set a variable to.
installed() {
  [ ! -f "$UNIT" ] || sed -n "s/^Environment=.*\"$1=\([^\"]*\)\".*/\1/p" "$UNIT" | sed 's/%%/%/g'
}

write_unit() {
  local text name
  local -A values=(
    [USER]=$owner [GROUPS]=${groups[*]} [CONFIG]=$config [DATA]=$data [HOME]=$home
    [PREFIX]=$VENV [PANEL]=$panel
  )
  text=$(<"$HERE/bluesday.service")
  for name in "${!values[@]}"; do
    text=${text//"@$name@"/"${values[$name]//%/%%}"}
  done
  mkdir -p "$(dirname "$UNIT")" && printf '%s\n' "$text" >"$UNIT.new"
}

# In place of pip's. With -I, Python ignores ~/.local and PYTHONPATH, where another numpy would break apt's libraries.
write_command() {
  cat >"$VENV.new/bin/bluesday" <<END
#!$VENV/bin/python -I
import runpy

runpy.run_module("firmware", run_name="__main__")
END
}

# A Zero 2 W that saves Wi-Fi power misses mDNS queries, so NAME.local would open only sometimes. 2 means off.
# NetworkManager reads that file at the next boot, and iw does the same until then, if there is Wi-Fi.
keep_wifi_awake() {
  iw dev wlan0 set power_save off 2>/dev/null || true
  mkdir -p "$(dirname "$WIFI")" && printf '[connection]\nwifi.powersave=2\n' >"$WIFI"
}

# Up to the Pi 4, SPI's clock is divided from the core's, and the stick needs it steady. The Pi 5's is its own.
# Each board is held at its usual top speed, since a slower core can starve the camera.
# The filter [pi3] leaves out the Zero 2 W, which is [pi02].
CLOCK_BEGIN="# Bluesday: a steady SPI clock for the stick" CLOCK_END="# Bluesday: end"
set_core_clock() {
  local text
  [ -f "$BOOT_CONFIG" ] || return 0
  text=$(sed "/^$CLOCK_BEGIN/,/^$CLOCK_END/d" "$BOOT_CONFIG") || return
  if [ "$1" = steady ]; then
    text+=$'\n'$CLOCK_BEGIN$'\n'$(printf '[%s]\ncore_freq=%s\ncore_freq_min=%s\n' pi02 400 400 pi3 400 400 pi4 500 500)
    text+=$'\n[all]\n'$CLOCK_END
  fi
  [ "$text" != "$(<"$BOOT_CONFIG")" ] || return 0
  printf '%s\n' "$text" >"$BOOT_CONFIG.new" && sync && mv "$BOOT_CONFIG.new" "$BOOT_CONFIG" &&
    echo "$BOOT_CONFIG has changed. Reboot for that to apply."
}

dry_run='' uninstall='' panel='' stick='' start=yes owner=${SUDO_USER:-} earlier_owner=''
if [ -f "$UNIT" ]; then
  earlier_owner=$(sed -n 's/^User=//p' "$UNIT")
  owner=${earlier_owner:-$owner}
  if grep -qF -- "$PANEL_FLAGS" "$UNIT"; then panel=$PANEL_FLAGS; fi
fi
while [ $# -gt 0 ]; do
  case $1 in
    --panel) panel=$PANEL_FLAGS ;;
    --no-panel) panel='' ;;
    --stick) stick=yes ;;
    --no-start) start='' ;;
    --user) [ $# -gt 1 ] || fail "--user needs a name."; owner=$2; shift ;;
    --dry-run) dry_run=yes ;;
    --uninstall) uninstall=yes ;;
    -h | --help) usage; exit 0 ;;
    *) fail "unknown option $1. See --help." ;;
  esac
  shift
done
[ -n "$dry_run" ] || [ "$(id -u)" = 0 ] || fail "run it with sudo, or add --dry-run to see the steps."

if [ -n "$uninstall" ]; then
  [ ! -f "$CARD_UNIT" ] || run systemctl disable --now bluesday-card.service
  run rm -rf "$CARD_UNIT" "$CARD_WARNING" "${DESTDIR:-}"/{usr/local/sbin,var/lib}/bluesday-card \
    "${DESTDIR:-}/boot/firmware/bluesday-seen.txt"
  [ ! -f "$UNIT" ] || run systemctl disable --now bluesday.service
  run rm -rf "$UNIT"{,.new} "$LINK" "$WIFI" "$VENV"{,.new,.old}
  run set_core_clock usual
  run systemctl daemon-reload
  run sync
  [ -n "$dry_run" ] || echo "Bluesday is removed. Your settings, your history and the apt packages are kept."
  exit 0
fi

[ -n "$owner" ] || [ -z "$dry_run" ] || owner=$(id -un)
[ -n "$owner" ] || fail "cannot tell whose device this is. Add --user NAME."
account=$(getent passwd "$owner") || fail "there is no user called $owner."
owner=${account%%:*} owner_home=$(cut -d: -f6 <<<"$account")
[ -n "$dry_run" ] || command -v raspi-config >/dev/null ||
  fail "this is not Raspberry Pi OS. On a laptop, run: make demo"

config=${XDG_CONFIG_HOME:-} data=${XDG_DATA_HOME:-} home=${BLUESDAY_HOME:-}
if [ "$owner" = "$earlier_owner" ]; then
  config=${config:-$(installed XDG_CONFIG_HOME)}
  data=${data:-$(installed XDG_DATA_HOME)}
  home=${home:-$(installed BLUESDAY_HOME)}
fi
config=${config:-$owner_home/.config} data=${data:-$owner_home/.local/share}
[[ -z $home || $home == /* ]] || fail "BLUESDAY_HOME must be an absolute path."
for folder in "$home" "$config/bluesday" "$data/bluesday"; do
  [[ $folder/ != "$PREFIX"/* ]] || fail "your files cannot be in $folder: the installer replaces $PREFIX."
done
settings=${home:-$config/bluesday}/settings.toml

# OpenCV's own wheel saves 700 MB of packages and half the memory, but there is none for 32 bits.
case $(dpkg --print-architecture 2>/dev/null) in
  arm64 | amd64) opencv=wheel ;;
  *) opencv=apt LIBRARIES+=(python3-opencv) ;;
esac

# apt does nothing until an interrupted run of its own has been finished.
run dpkg --configure --pending
# This also upgrades picamera2, which must be 0.3.20 or later to recover from a hung camera.
run apt-get update
run apt-get install --yes --no-install-recommends "${LIBRARIES[@]}" "${TOOLS[@]}"

# The new program is built beside the old one, which keeps working if this fails or the power goes.
umask 022
run rm -rf "$VENV.new"
run /usr/bin/python3 -I -m venv --system-site-packages --without-pip "$VENV.new"
# Without --no-deps, pip would put its own numpy over apt's, and break OpenCV and picamera2.
run "$VENV.new/bin/python" -I -m pip install --quiet --no-deps --no-index --no-build-isolation \
  --ignore-installed "$(dirname "$(dirname "$HERE")")"
[ $opencv = apt ] || run "$VENV.new/bin/python" -I -m pip install --quiet --no-deps --ignore-installed \
  --only-binary :all: --require-hashes --requirement "$HERE/opencv.txt"
run write_command

run raspi-config nonint do_i2c 0
groups=()
for group in video render gpio i2c spi; do
  if getent group "$group" >/dev/null; then
    groups+=("$group")
    run usermod --append --groups "$group" "$owner"
  fi
done

[ -z "$home" ] || [ -d "$home" ] || run install -d -m 700 -o "$owner" "$home"
if [ ! -s "$settings" ]; then
  example=$("$VENV.new/bin/python" -I -c 'import firmware; print(firmware.__path__[0])' 2>/dev/null) ||
    example=$HERE/..
  as_owner install -D -m 600 "$example/deploy/settings.toml" "$settings"
fi
if [ -n "$stick" ] || grep -Eqs '^\s*(display\.)?stick\s*=\s*true' "$settings"; then
  run raspi-config nonint do_spi 0
  run set_core_clock steady
else
  run set_core_clock usual
fi
run keep_wifi_awake
run write_unit

# A power cut empties files that are not yet on the card, so they get there before they get their names.
run rm -rf "$VENV.old"
run sync
[ ! -e "$VENV" ] || run mv "$VENV" "$VENV.old"
run mv "$VENV.new" "$VENV"
run mv "$UNIT.new" "$UNIT"
run mkdir -p "$(dirname "$LINK")"
run ln -sf "$VENV/bin/bluesday" "$LINK"
run systemctl daemon-reload
run systemctl enable bluesday.service
run rm -rf "$VENV.old" "$CARD_WARNING"
run sync
[ -z "$start" ] || echo "+ systemctl restart bluesday.service"
[ -z "$dry_run" ] || { echo "That was a dry run: nothing has changed."; exit 0; }
[ -n "$start" ] || exit 0
systemctl restart bluesday.service ||
  fail "Bluesday is installed, but did not start. To see why, run: bluesday doctor; journalctl -u bluesday"

echo "Bluesday is running, and starts at boot. Its settings are in $settings."
if [ -n "$panel" ]; then
  echo "Open this on your phone. Anyone on your network who has it can see the camera:"
  quiet=yes as_owner "$VENV/bin/bluesday" doctor --link  # Not through a pipe, or it draws no QR code.
elif grep -Eq '^ *(panel\.)?enabled *= *true' "$settings"; then
  echo "Those settings switch the web page on. To close it, set enabled = false under [panel]."
fi
