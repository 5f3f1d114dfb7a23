#!/usr/bin/env bash
# Wires the board at each boot, and then takes the host's commands.
set -euo pipefail

mkdir -p /run/device-tree/system
printf 'Raspberry Pi 5 Model B Rev 1.0\0' >/run/device-tree/model
printf '\x00\xc0\x41\x70' >/run/device-tree/system/linux,revision

# As on a Pi 5, the header is not the first GPIO chip.
cd /sys/kernel/config/gpio-sim
mkdir -p pi/bank0 pi/bank1
echo gpio-brcmstb >pi/bank0/label
echo 32 >pi/bank0/num_lines
echo pinctrl-rp1 >pi/bank1/label
echo 54 >pi/bank1/num_lines
echo 1 >pi/live
ln -s "/sys/devices/platform/$(<pi/dev_name)/$(<pi/bank1/chip_name)" /run/header

ip address add 10.0.2.15/24 dev eth0
ip link set eth0 up

cd /
cp /host/tray.bgr /run
python3 -IS /host/guest/webcam.py &
echo $! >/run/webcam.pid
udevadm settle
systemd-notify --ready
exec python3 -IS /host/guest/agent.py
