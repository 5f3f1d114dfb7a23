"""An OLED controller at the far end of smbus2, which decodes the bytes that reach it."""

import errno

import numpy as np

COMMAND, DATA = 0x00, 0x40
# How many argument bytes follow each command that has any.
ARGUMENTS = {0x21: 2, 0x22: 2, **dict.fromkeys((0x20, 0x81, 0x8D, 0xA8, 0xD3, 0xD5, 0xD9, 0xDA, 0xDB), 1)}


class OledChip:
    def __init__(self, kind, address=0x3C):
        self.kind, self.address = kind, address
        self.data_bytes = 0
        self.plug()

    def plug(self):
        """Power it up, with its memory and its set-up gone."""
        self.present, self.lit, self.pumped = True, False, False
        self.memory = np.zeros((8, 132 if self.kind == "sh1106" else 128), np.uint8)
        self.page = self.column = 0

    def picture(self):
        """What a person would see."""
        shown = self.memory[:, 2:130] if self.kind == "sh1106" else self.memory
        pixels = np.unpackbits(shown[:, None], 1, bitorder="little").reshape(64, 128).astype(bool)
        return pixels & (self.lit and self.pumped)

    def write_i2c_block_data(self, address, register, values):
        if not self.present or address != self.address:
            raise OSError(errno.EREMOTEIO, "Remote I/O error")
        (self._store if register == DATA else self._obey)(list(values))

    def i2c_rdwr(self, message):
        register, *values = message
        self.write_i2c_block_data(message.addr, register, values)

    def close(self):
        pass

    def _obey(self, codes):
        while codes:
            code = codes.pop(0)
            arguments = [codes.pop(0) for _ in range(min(len(codes), ARGUMENTS.get(code, 0)))]
            if code in (0xAE, 0xAF):
                self.lit = code == 0xAF
            elif code == 0x8D:
                self.pumped = arguments == [0x14]
            elif code == 0x21 and self.kind == "ssd1306":
                self.column = arguments[0]
            elif code == 0x22 and self.kind == "ssd1306":
                self.page = arguments[0]
            elif 0xB0 <= code <= 0xB7:
                self.page = code & 7
            elif code < 0x20 and self.kind == "sh1106":
                self.column = (
                    self.column & 0xF0 | code if code < 0x10 else self.column & 0x0F | code % 16 << 4
                )

    def _store(self, values):
        self.data_bytes += len(values)
        for value in values:
            self.memory[self.page, self.column] = value
            self.column = (self.column + 1) % self.memory.shape[1]
            if self.column == 0 and self.kind == "ssd1306":
                self.page = (self.page + 1) % 8
