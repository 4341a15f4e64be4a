"""Drawings, and what happens to them on their way to a file."""

import numpy as np
from PIL import Image, ImageDraw

SIZE = (480, 360)


def drawn(paint, size=SIZE, paper=255):
    """With smooth edges. `paint` has four times the pixels to draw on."""
    large = Image.new("L", (4 * size[0], 4 * size[1]), paper)
    paint(ImageDraw.Draw(large))
    return large.reduce(4)


def body(filled=True):
    """300 × 180 pixels, and unlike itself however it is turned or flipped."""
    corners = [(360, 800), (700, 360), (1560, 1000), (900, 1080)]
    return drawn(lambda pen: pen.polygon(corners, fill=0 if filled else None, outline=0, width=16))


def chip():
    """A light T on dark, with ports on the left, the right and the top."""

    def paint(pen):
        pen.rectangle((0, 320, 960, 415), fill=255)
        pen.rectangle((240, 0, 335, 400), fill=255)

    return drawn(paint, (240, 160), paper=0)


def photographed(picture, darkest=0.4):
    """Grey ink on grey paper, in light that fades towards one corner, with a sensor's noise."""
    y, x = np.mgrid[0 : 1 : picture.height * 1j, 0 : 1 : picture.width * 1j]
    light = 1 - (1 - darkest) * (0.6 * x + 0.4 * y * y)
    levels = light * (70 + 160 / 255 * np.asarray(picture)) + np.random.default_rng(1).normal(0, 3, x.shape)
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8)).convert("RGB")


def surrounded(picture, shade, width=30):
    whole = Image.new("L", (picture.width + 2 * width, picture.height + 2 * width), shade)
    whole.paste(picture, (width, width))
    return whole


def on_a_table(picture):
    return surrounded(picture, 30, 70).rotate(6, Image.BICUBIC, fillcolor=30)


def in_axes(picture):
    """As a plotting library saves it."""
    whole = surrounded(surrounded(picture, 0, 1), 255, 60)
    pen = ImageDraw.Draw(whole)
    for x in range(60, whole.width - 60, 80):
        pen.line((x, whole.height - 60, x, whole.height - 54), fill=0)
        pen.text((x - 6, whole.height - 50), str(x), fill=0, font_size=14)
    return whole


def in_a_window(picture, bar):
    whole = Image.new("L", (picture.width, picture.height + 36), bar)
    whole.paste(picture, (0, 36))
    ImageDraw.Draw(whole).text((12, 8), "File  Edit  View  Help", fill=0 if bar > 127 else 255, font_size=18)
    return whole.convert("RGBA")


def cut_out(opacity, shade):
    """The transparent pixels are black, as most programs leave them."""
    colour = Image.fromarray(np.where(np.asarray(opacity) > 0, shade, 0).astype(np.uint8))
    return Image.merge("RGBA", [colour, colour, colour, opacity])


def deep(picture, bits):
    return Image.fromarray((np.asarray(picture) / 255 * (2**bits - 1)).round().astype(np.uint16))


def save_sideways(picture, name):
    """As a phone does that is held upright."""
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.transpose(Image.ROTATE_90).save(name, exif=exif)


def save_array(array, name):
    with open(name, "wb") as file:
        np.save(file, array)
