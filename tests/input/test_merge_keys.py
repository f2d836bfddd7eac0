"""YAML's merge key, '<<', gives what PyYAML makes of it."""

import pytest
import yaml

START = """\
mesh: {box: {size: [1e-7, 1e-7], cells: [2, 2]}}
materials: {silicon: {builtin: silicon, bands: 2}}
boundaries:
  xmin: &cold {type: isothermal, temperature: 300}
"""


def test_own_keys_and_earlier_maps_win(starbte):
    text = START + (
        "  xmax: &hot {temperature: 301, <<: *cold}\n"
        "  ymin: {<<: [*hot, *cold]}\n"
        "  <<: {xmin: {type: specular}, ymax: {<<: [{temperature: 302}, *hot]}}\n"
    )
    walls = starbte.solve(text)["case"]["boundaries"]
    assert walls == yaml.safe_load(text)["boundaries"]
    assert [walls[name]["temperature"] for name in ("xmin", "xmax", "ymin", "ymax")] == [300, 301, 301, 302]


@pytest.mark.parametrize(
    ("wall", "line", "cause"),
    [
        ("{<<: 3}", 5, "'<<' merges a set"),
        ("{<<: [*cold, [*cold]]}", 5, "'<<' merges a set"),
        ("{<<: *cold,\n    <<: *cold}", 6, "'<<' is given twice"),
        ("{<<: *cold, type: flux,\n    type: flux}", 6, "'type' is given twice"),
        ("{<<: *cold, type: diffuse}", 4, "takes no 'temperature'"),
        ("{'<<': *cold}", 5, "unknown key '<<'"),
        ("&self {<<: *self}", 5, "more than 32 levels"),
    ],
)
def test_faults_are_placed_where_they_were_written(starbte, wall, line, cause):
    message = starbte.reject(f"{START}  xmax: {wall}\n")
    assert f"case.yaml:{line}: " in message and cause in message


def test_merges_count_towards_the_limit(starbte):
    levels = (f"  m{n + 1}: &m{n + 1} {{<<: [{', '.join([f'*m{n}'] * 10)}]}}\n" for n in range(12))
    assert "100000 values" in starbte.reject(START + "  m0: &m0 {}\n" + "".join(levels))
