"""Put scans into scenes: on a table under a phone's camera, or side by side on a scanner."""

import cv2
import numpy as np


def photographed(scan, seed, width=600, angle=None, bend=1.0):
    """Return a scan curled, folded, slanted, shaded and blurred, its paper `width` pixels wide."""
    random = np.random.default_rng(seed)
    size = np.array([width, round(len(scan) * width / scan.shape[1])])
    paper = cv2.resize(scan, size, interpolation=cv2.INTER_AREA)
    angle = random.normal(0, 5) if angle is None else angle
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2]
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    seen = (corners + random.uniform(-0.06, 0.06, (4, 2)) * bend * width) @ turn.T
    margin = random.uniform(0.05, 0.3) * width
    seen += margin - seen.min(axis=0)
    canvas = (seen.max(axis=0) + margin).astype(int)
    back = cv2.getPerspectiveTransform(np.float32(seen), np.float32(corners))
    points = cv2.perspectiveTransform(np.float32(np.dstack(np.indices(canvas[::-1])[::-1])), back)
    x, y = points[..., 0] / width, points[..., 1] / width
    curl, fold, wave = random.normal(0, bend, 3)
    crease, phase = random.uniform(0.3, 0.7), random.uniform(0, 6)
    drop = 0.07 * curl * (x - 0.5) ** 2 + 0.04 * fold * np.abs(x - crease)
    points[..., 1] += width * (drop + 0.04 * wave * (x - 0.5) * np.sin(2.5 * y + phase))

    def clouds(cells):
        rough = random.normal(0, 1, np.maximum(canvas[::-1] * cells // width, 2))
        return cv2.resize(np.float32(rough), canvas, interpolation=cv2.INTER_CUBIC)

    scene = random.uniform(40, 190) + 10 * clouds(60) + 10 * clouds(6)
    ink = np.float32(paper) * (contrast := random.uniform(0.55, 0.9)) + 250 * (1 - contrast)
    cv2.remap(ink, points, None, cv2.INTER_LINEAR, scene, cv2.BORDER_TRANSPARENT)
    shadow = np.clip(8 * (clouds(1) - 0.4), 0, 1) * random.uniform(0, 0.45)
    scene *= (random.uniform(0.65, 0.9) + 0.05 * clouds(2)) * (1 - shadow)
    scene = cv2.GaussianBlur(scene, (0, 0), random.uniform(0.4, 0.8))
    return (scene + random.normal(0, 2, scene.shape)).clip(0, 255).astype(np.uint8)


def side_by_side(scans, angles, ground, gap=60, seed=0):
    """Return the scans on one sheet of this grey level, each turned by its angle."""
    random = np.random.default_rng(seed)
    places = []
    for scan, angle in zip(scans, angles, strict=True):
        matrix = cv2.getRotationMatrix2D((0, 0), angle, 1)
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * scan.shape[::-1] @ matrix[:, :2].T
        matrix[:, 2] -= corners.min(axis=0)
        places.append((matrix, np.ptp(corners, axis=0)))
    height = int(max(size[1] for _, size in places)) + 4 * gap
    sheet = np.full((height, int(sum(size[0] + gap for _, size in places)) + gap), ground, np.uint8)
    left = gap
    for scan, (matrix, size) in zip(scans, places, strict=True):
        matrix[:, 2] += left, random.uniform(gap, height - gap - size[1])
        cv2.warpAffine(scan, matrix, sheet.shape[::-1], sheet, borderMode=cv2.BORDER_TRANSPARENT)
        left += size[0] + gap
    return sheet
