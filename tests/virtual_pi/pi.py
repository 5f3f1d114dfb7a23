"""The machine as its owner meets it: a shell, a tray, a button, seven LEDs, an OLED and the panel."""

import base64
import shlex

import cv2

from tests.samples import FIXTURES, ROOT
from tests.stand_ins.i2c import OledChip
from tests.virtual_pi.building import run
from tests.virtual_pi.guest.webcam import HEIGHT, WIDTH
from tests.virtual_pi.machine import Machine

SETTINGS, DATA = "/home/pi/.config/bluesday/settings.toml", "/home/pi/.local/share/bluesday"
KEPT = f"{SETTINGS} {DATA}/calibration.json {DATA}/panel-token"
WIFI = "/etc/NetworkManager/conf.d/bluesday-wifi.conf"
INSTALLER = "sudo bluesday/firmware/deploy/install.sh"
LEDS = {12: "Sun", 13: "Mon", 16: "Tue", 19: "Wed", 20: "Thu", 21: "Fri", 26: "Sat"}
BOUNCE = [0.001] * 10


class Pi(Machine):
    def __init__(self, base, folder, card=None):
        super().__init__(base, folder, card)
        self._lay("empty")

    def owner(self, command, **options):
        """Run a command as the user pi, freshly logged in."""
        return self.sh(f"runuser --login pi --command {shlex.quote(command)}", **options)

    def clone(self, commit=None):
        """Put a commit, or else the working tree, in ~/bluesday."""
        archive = self.share / "clone.tar"
        if commit:
            run("git", "archive", "--output", archive, commit, cwd=ROOT)
        else:
            names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
            run("tar", "-cf", archive, "--ignore-failed-read", "--null", "-T", "-", input=names, cwd=ROOT)
        self.owner("rm -rf bluesday && mkdir bluesday && tar -xf /host/clone.tar -C bluesday && sync")

    def install(self, flags=""):
        return self.owner(f"{INSTALLER} {flags}", within_s=300)

    def configure(self, camera="usb:0"):
        """Name the webcam and the OLED in the settings, and restart the service."""
        text = f'[camera]\nsource = "{camera}"\n[display]\noled = "ssd1306"\n'
        self.owner(f"printf %s {shlex.quote(text)} >{SETTINGS} && sync {SETTINGS}")
        self.sh("systemctl restart bluesday")

    def service(self, name):
        return self.sh(f"systemctl show --value --property {name} bluesday").out.strip()

    def state(self):
        """What the panel tells a script that has the token."""
        token = f'--header "Authorization: Bearer $(<{DATA}/panel-token)"'
        return self.sh(f"curl --silent --show-error --fail {token} http://127.0.0.1:8035/api/state").json[0]

    def rolls(self):
        """The history's blue and white values, oldest first."""
        rows = sorted(self.owner("bluesday history --json").json, key=lambda row: row["id"])
        return [(row["blue"], row["white"]) for row in rows if "blue" in row]

    def _lay(self, fixture):
        frame = cv2.resize(cv2.imread(str(FIXTURES / f"{fixture}.jpg")), (WIDTH, HEIGHT))
        (self.share / "tray.bgr").write_bytes(frame.tobytes())

    def throw(self, fixture):
        """Put a fixture's picture before the webcam."""
        self._lay(fixture)
        self.sh("cp /host/tray.bgr /run/tray.new && mv /run/tray.new /run/tray.bgr && sleep 0.5")

    def _pins(self, *arguments):
        return self.sh(f"python3 -IS /host/guest/pins.py {' '.join(map(str, arguments))}").json[0]

    def push(self, down_s, *, bounce=BOUNCE):
        """Push the button, whose contacts bounce five times on each edge. Gives the seconds it took."""
        return self._pins("push", *bounce, down_s, *bounce)

    def press(self):
        """Tap the button, and give the state that answers it."""
        before = self.state()["attempt"]
        self.push(0.2)
        return self.until(self.state, lambda state: state["attempt"] > before and state["look"] != "reading")

    def plays(self, blue, white):
        """Whether a throw and a press store that roll."""
        rolls = self.rolls()
        self.throw(f"roll-{blue}-{white}")
        self.press()
        return self.rolls() == [*rolls, (blue, white)]

    def calibrate_and_play(self):
        """Give it settings, a history and a calibration."""
        self.configure()
        for fixture in ("roll-2-4", "roll-3-5"):
            self.throw(fixture)
            self.press()
        self.sh("systemctl stop bluesday")
        self.owner("bluesday calibrate")
        self.sh("systemctl start bluesday")

    def let_in(self, number):
        """Give a phone's number by the button, with only the LEDs to go by."""
        self.push(3.5)
        days = list(LEDS.values())
        for day in ("Sun", *(days[digit] for digit in divmod(number, 10))):
            for _ in range(15):
                if day in self.leds(0.7):
                    break
                self.push(0.2)
            self.push(1.5)

    def leds(self, for_s=0):
        """Each set of days that was lit in that time, such as "Tue Thu Fri"."""
        return {" ".join(LEDS[pin] for pin in high) for high in self._pins("watch", for_s, *LEDS)}

    def oled(self):
        """The 64 by 128 pixels that an SSD1306 shows after all the bytes on the bus so far."""
        heard, chip = base64.b64decode(self.sh("base64 /sys/kernel/debug/oled").out), OledChip("ssd1306")
        while heard:
            end = 2 + int.from_bytes(heard[:2], "little")
            chip.write_i2c_block_data(chip.address, heard[2], heard[3:end])
            heard = heard[end:]
        return chip.picture()
