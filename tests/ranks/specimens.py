import numpy as np


def smooth_noise(shape, width, seed=1):
    """A periodic random field with a deviation of 1, and features of about `width` cells."""
    waves = np.meshgrid(*map(np.fft.fftfreq, shape[:-1]), np.fft.rfftfreq(shape[-1]), indexing="ij", sparse=True)
    spectrum = np.fft.rfftn(np.random.default_rng(seed).standard_normal(shape, "f4"))
    spectrum *= np.exp(-2 * (np.pi * width) ** 2 * sum(k * k for k in waves))
    field = np.fft.irfftn(spectrum, shape, range(len(shape)))
    return field / field.std()


def rock(shape, width=2, level=0.3):
    """True in the pores."""
    return smooth_noise(shape, width) > level
