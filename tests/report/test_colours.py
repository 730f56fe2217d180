from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from scipy.spatial.distance import pdist

from temprel.report.colours import selector_looks
from temprel.selectors.registry import registered

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def cielab_as_seen(colours, vision):
    rgb = np.array([to_rgb(colour) for colour in colours])
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = (linear @ np.transpose(VISION[vision])).clip(0, 1) @ to_xyz.T / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=1)


@pytest.mark.parametrize("vision", VISION)
def test_the_usual_selectors_stay_apart_for_colour_blind_readers(vision):
    names = ["summit", "crest", "aks", "nms", "topk", "focus", "uniform", "oracle", "no frames", "Ours", "Ablation"]
    assert pdist(cielab_as_seen([look.colour for look in selector_looks(names).values()], vision)).min() > 15


def test_a_selector_keeps_its_look_whatever_stands_beside_it():
    names = [selector.spec for selector in registered() if selector.is_built_in]
    together = selector_looks([*names, "Ours", "crest@10%"])
    assert all(selector_looks([name])[name] == look for name, look in together.items())
    assert together.pop("crest@10%") == together["crest"] and len(set(together.values())) == len(together)
    assert all(len({look.colour for look in selector_looks(trio).values()}) == 3 for trio in combinations("abcdef", 3))


def test_a_papers_spelling_keeps_the_look():
    spelled, plain = (
        selector_looks(["CREST@10%", "Top-K", "AKS", "Ours"]),
        selector_looks(["crest", "topk", "aks", "Ours"]),
    )
    assert list(spelled.values()) == list(plain.values())
    assert len(set(selector_looks(["crest", "CREST", "Crest"]).values())) == 3
