import numpy as np
from sklearn.decomposition import PCA

from ctxviz.analysis.paths import joint_plane, pair_distances


def test_the_plane_is_one_pca_over_all_uses_and_layers():
    stack = np.random.default_rng(0).normal(size=(3, 12, 40))
    plane, explained = joint_plane(stack)
    pca = PCA(2)
    np.testing.assert_allclose(
        np.abs(plane.reshape(-1, 2)), np.abs(pca.fit_transform(stack.reshape(-1, 40))), atol=1e-8
    )
    np.testing.assert_allclose(explained, pca.explained_variance_ratio_)


def test_each_pair_gets_a_plane_of_its_own():
    stack = np.random.default_rng(1).normal(size=(3, 12, 40))
    points = PCA(2).fit_transform(np.concatenate([stack[0], stack[2]]))
    distances = pair_distances(stack, np.array([0, 0]), np.array([1, 2]))
    np.testing.assert_allclose(distances[:, 1], ((points[:12] - points[12:]) ** 2).sum(axis=1))
