"""Measured points: their file, and where they are drawn."""

import numpy as np
import pytest

pytest.importorskip("matplotlib", minversion="3.6")

import plotting
from plotting import assert_refused, picture

from cases import grating, gray
from starbte import BadInput, Notice
from starbte.pictures.measured import read_measured
from starbte.pictures.study.panels import draw_study
from starbte.pictures.study.table import read_study

pytestmark = pytest.mark.slow
plot, styled = plotting.plot, plotting.styled  # fixtures


def read_points(folder, contents):
    (folder / "points.csv").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return read_measured(folder / "points.csv", "size", ["peak", "mean"])


@pytest.mark.parametrize(
    "contents",
    [
        "size,peak,peak.error\n1.5e-9,310.5,2\n2e-9,320,\n",
        "\ufeffsize,peak,peak.error\r\n1.5E-09,310.5,2\r\n2E-09,320,\r\n,,\r\n",
        "size;peak;peak.error;\r1,5e-9;310,5;2;\r2e-9;320;;",
        "size;peak;peak.error\n1.5e-9;310.5;2\n2e-9;320\n",
        'peak\t"size"\tpeak.error\n310.5\t1.5e-9\t2\n320\t2e-9\t\n',
        b'"# Raman, 5 \xb5m",,\n\nsize, peak, "peak.error", mean\n1.5e-9, 310.5, 2\n2e-9, 320\n3e-9\n',
    ],
    ids=["plain", "Excel", "decimal commas", "semicolons", "tabs", "typed"],
)
def test_files_as_people_save_them(tmp_path, contents):
    ((name, points),) = read_points(tmp_path, contents).items()
    assert name == "peak"
    assert np.array_equal([points.place, points.value, points.error], [[1.5e-9, 2e-9], [310.5, 320], [2, 0]])


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "1: it is empty"),
        ("size,peak\n1,2".encode("utf-16"), "1: it is not text in UTF-8"),
        ("1e-9,310\n", "1: expected headings such as 'size,peak'"),
        ("# ours\nsize,peek\n1,2", "2: the results have no 'peek'; the nearest are peak"),
        ("size,peak,peak\n", "1: two columns are headed 'peak'"),
        ("size,peak,mean.error\n", "1: 'mean.error' needs a column 'mean'"),
        ("size,peak\n", "1: there are no measured values"),
        ("size,peak\n\n1,310 K", "3: '310 K' under 'peak' is not a number"),
        ("size,peak\n1,inf", "2: 'inf' under 'peak' is not a number"),
        ("size,peak\n1,310,5", "2: '5' in column 3 has no heading"),
        ("size,peak\n,310", "2: it has no value under 'size'"),
        ("size;peak\n0,5;1.310", "2: '1.310' under 'peak' is ambiguous"),
        ("size,peak,peak.error\n1,310,-2", "2: '-2' under 'peak.error' is negative"),
    ],
)
def test_a_bad_file(tmp_path, contents, cause):
    with pytest.raises(BadInput) as refusal:
        read_points(tmp_path, contents)
    assert str(refusal.value).startswith(f"{tmp_path / 'points.csv'}:{cause}")


def test_a_column_of_remarks_is_left_out_with_a_notice(tmp_path):
    with pytest.warns(Notice, match="csv:1: a column is left out, since the results have no 'Remarks'"):
        assert read_points(tmp_path, "Size;PEAK;Remarks\n1;1.310;dry, cold\n")["peak"].value == [1.31]


def drawn_points(axes):
    """Their centres, and the ends of their bars."""
    ((centres, _, bars),) = axes.containers
    return centres.get_xydata(), np.array([bar.get_segments() for bar in bars]).ravel()[1::2]


def test_what_was_measured_comes_first_and_in_the_panels_units(tmp_path):
    (tmp_path / "study.csv").write_text(
        "time.end,converged,temperature.max,temperature.min\n1e-9,1,301,300\n2e-9,1,302,300\n"
    )
    (tmp_path / "points.csv").write_text("time.end,temperature.min,temperature.min.error\n3e-9,290,4\n")
    lowest, peak = draw_study(read_study(tmp_path), tmp_path / "points.csv").axes
    centres, ends = drawn_points(lowest)
    assert lowest.get_xlabel() == "End time (ns)"
    assert centres.tolist() == [pytest.approx([3, 290])]
    assert ends.tolist() == [286, 294]
    assert lowest.get_ylim()[0] < 286
    assert not peak.containers


def test_points_of_a_study_of_words(tmp_path, plot):
    (tmp_path / "study.csv").write_text("table,converged,temperature.max\na,1,301\nb,1,302\n")
    points = tmp_path / "points.csv"
    points.write_text("table,temperature.max\nb,303\n")
    assert drawn_points(draw_study(read_study(tmp_path), points).axes[0])[0].tolist() == [[1, 303]]
    points.write_text("table,temperature.max\nc,303\n")
    assert_refused(
        plot, tmp_path, f"--measured={points}", saying="points.csv:2: 'c' under 'table' is none of"
    )
    assert_refused(plot, tmp_path, "--measured=absent.csv", saying="cannot read absent.csv")


def test_points_beside_a_probes_history(starbte):
    result = starbte.solve(grating(gray(1e-9), 1e-9, 3e-12, 3, cells=4, polar=1) | {"probes": {"top": [0]}})
    points = starbte.folder / starbte.write("points.csv", "time,top\n2e-12,400\n")
    axes = picture(result.folder, "probes", measured=points).axes[0]
    assert drawn_points(axes)[0].tolist() == [pytest.approx([2, 400])]
    assert axes.get_ylim()[1] > 400
    assert axes.get_legend().get_texts()[-1].get_text() == "Measured"
    assert (
        "points.csv:1: the results have no 'tip'"
        in starbte(
            "plot", result.folder, "--measured", starbte.write("points.csv", "time,tip\n"), status=2
        ).stderr
    )
