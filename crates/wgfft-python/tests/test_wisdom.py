"""Exporting and importing what a plan has measured."""

import pytest
import wgfft


def test_wisdom_from_one_process_serves_the_next(run_python, tmp_path):
    path = str(tmp_path / "wisdom.txt")
    run_python(f"""
        wgfft.Plan("fft", (50, 6), "c8", measure=0.01)
        with open({path!r}, "w", newline="\\r\\n") as file:
            file.write(wgfft.export_wisdom())
    """)
    program = f"""
        x = np.ones((50, 6), "c8")
        wgfft.fft(x)
        with open({path!r}, newline="") as file:
            print(wgfft.import_wisdom(file.read()), wgfft.plan_cache.info().plans)
        print("stored wisdom" in str(wgfft.Plan("fft", (50, 6), "c8")), wgfft.fft(x)[0, 0].real)
    """
    assert run_python(program) == "1 0\nTrue 6.0\n"


def test_damaged_wisdom_raises():
    with pytest.raises(ValueError, match="checksum"):
        wgfft.import_wisdom(wgfft.export_wisdom()[:-5])
