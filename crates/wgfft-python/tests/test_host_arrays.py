"""NumPy arrays of every type and layout, as the input and as `out`."""

import tracemalloc

import numpy as np
import pytest
import scipy.fft
import wgfft
from support import assert_matches, noise

DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


@pytest.fixture(params=["reordered on the host", "transposed by the kernels"])
def each_transfer(request, monkeypatch):
    """Lets small arrays take the path of large ones too."""
    if request.param == "transposed by the kernels":
        monkeypatch.setattr("wgfft._execution._MAX_REORDERED_BYTES", 0)


def unaligned(x):
    copy = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    copy[...] = x
    return copy


def in_a_struct(x):
    records = np.zeros(x.shape, [("flag", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


WRITABLE_LAYOUTS = {
    "fortran": np.asfortranarray,
    "permuted": lambda x: x.transpose(1, 2, 0).copy().transpose(2, 0, 1),
    "reversed": lambda x: x[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "with gaps": lambda x: np.repeat(x, 2, axis=2)[:, :, ::2],
    "unaligned": unaligned,
    "in a struct": in_a_struct,
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
}
LAYOUTS = {**WRITABLE_LAYOUTS, "repeated": lambda x: np.broadcast_to(x[:, :1], x.shape)}


@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_is_promoted_as_in_scipy(dtype, byte_order):
    x = noise((3, 4), byte_order + dtype)
    assert_matches(wgfft.fft(x), scipy.fft.fft(x.astype(dtype)))


def test_any_nonzero_byte_is_true():
    assert wgfft.rfft(np.array([255, 0, 2, 0], np.uint8).view(bool))[0] == 2


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("name", "dtype"), [("fft2", "c8"), ("rfft", "f4"), ("dct", "c8")])
def test_any_layout_is_read_and_left_unchanged(each_transfer, layout, name, dtype):
    x = LAYOUTS[layout](noise((2, 3, 4), dtype))
    x.flags.writeable = False
    before = x.copy()
    result = getattr(wgfft, name)(x, overwrite_x=True)
    assert_matches(result, getattr(scipy.fft, name)(before))
    assert result.flags.c_contiguous and np.array_equal(x, before)


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
@pytest.mark.parametrize("name", ["fft2", "dct"])
def test_out_may_have_any_layout_and_may_be_the_input(each_transfer, layout, name):
    x, function = noise((2, 3, 4), "c8"), getattr(wgfft, name)
    expected = getattr(scipy.fft, name)(x)
    out = WRITABLE_LAYOUTS[layout](np.zeros_like(x))
    assert function(x, out=out) is out
    assert_matches(out.astype("c8"), expected)
    out[...] = x
    assert_matches(function(out, out=out).astype("c8"), expected)


def test_a_small_arrays_layout_does_not_change_its_bits():
    x = noise((8, 7, 13))
    assert np.array_equal(wgfft.fftn(x), wgfft.fftn(np.asfortranarray(x)))


def test_out_leaves_its_gaps_unchanged_and_may_be_wider():
    x, memory = noise(4), np.full(6, 7, "c16")
    wgfft.rfft(x, out=memory[::2])
    assert_matches(memory[::2].astype("c8"), scipy.fft.rfft(x))
    assert list(memory[1::2]) == [7, 7, 7]


@pytest.mark.parametrize(
    ("out", "error"),
    [
        (np.zeros(5, "c8"), ValueError),
        (np.zeros(4, "f4"), TypeError),
        (np.zeros(4, object), TypeError),
        (np.broadcast_to(np.complex64(0), 4), ValueError),
        (np.lib.stride_tricks.as_strided(np.zeros(4, "c8"), (4,), (0,)), ValueError),
        ([0j] * 4, TypeError),
    ],
)
def test_a_wrong_out_is_refused(out, error):
    with pytest.raises(error, match="out"):
        wgfft.fft(noise(4, "c8"), out=out)


@pytest.mark.parametrize("axis", [0, 1])
def test_arrays_of_several_chunks_are_converted_on_many_threads(axis):
    x = noise((4, 700_001)[:: 1 - 2 * axis], ">i2")[::-1]
    assert_matches(wgfft.rfft(x, axis=axis), scipy.fft.rfft(x, axis=axis))


def test_an_out_that_overlaps_later_chunks_of_the_input_is_right():
    memory = noise((600_000, 4), "c8")
    for x, out in [(memory[:-1], memory[1:]), (memory, memory)]:
        expected = scipy.fft.fft(x)
        assert_matches(wgfft.fft(x, out=out), expected)


def test_a_converted_input_is_never_copied_as_a_whole():

    x = np.broadcast_to(np.arange(4, dtype=">i2")[::-1], (1 << 20, 4))
    out = np.empty((1 << 20, 3), "c16")
    tracemalloc.start()
    wgfft.rfft(x, out=out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1 << 20 and np.array_equal(out[-1], [6, 2 - 2j, 2])
