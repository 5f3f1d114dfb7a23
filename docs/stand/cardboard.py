"""The cardboard stand's two sheets, in millimetres, with the printed stand's floor and heights."""

from docs.stand.model import CAMERAS, STAND

# Within the margins of both A4 and Letter.
PAGE_MM = (188, 250)
CUT = 'fill="none" stroke="#000" stroke-width=".3"'
DASHED = 'fill="none" stroke="#2158d0" stroke-width=".3" stroke-dasharray="2 1.5"'
# The sides reach this far behind the tray, and stand this far apart.
FOOT_MM, SPAN_MM = 50, 48


def outline(points, style=CUT, shape="polygon"):
    return f'<{shape} points="{" ".join(f"{x:g},{y:g}" for x, y in points)}" {style}/>'


def rectangle(left, top, width, height, style=CUT):
    right, bottom = left + width, top + height
    return outline([(left, top), (right, top), (right, bottom), (left, bottom)], style)


def words(x, y, *lines):
    return "\n".join(f'<text x="{x:g}" y="{y + 5 * n:g}">{line}</text>' for n, line in enumerate(lines))


def sheet(parts):
    width, height = PAGE_MM
    scale = [
        f'<path id="scale" d="M{width / 2 - 50:g} {height - 9}v2h100v-2" {CUT}/>',
        words(width / 2, height - 2, "Print at 100%: this line is 100 mm."),
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="3.4" text-anchor="middle">\n'
        + "\n".join([f'<rect width="{width}" height="{height}" fill="#fff"/>', *parts, *scale])
        + "\n</svg>\n"
    )


def tray():
    long, short = STAND.floor_size
    wall = STAND.rim - STAND.floor_thickness
    left, top = (PAGE_MM[0] - short) / 2, wall + 2
    right, bottom = left + short, top + long
    cross = [(left, top), (left, top - wall), (right, top - wall)]
    cross += [(right, top), (right + wall, top), (right + wall, bottom)]
    cross += [(right, bottom), (right, bottom + wall), (left, bottom + wall)]
    cross += [(left, bottom), (left - wall, bottom), (left - wall, top)]
    advice = ["Cut the solid line. Score the dashed line and fold the walls upright."]
    advice += ["Tape the corners outside, and line the floor with felt."]
    # Where the lens must be, and where the stand's sides meet the wall.
    x, y = PAGE_MM[0] / 2, top + long / 2
    return sheet(
        [
            outline(cross),
            rectangle(left, top, short, long, DASHED),
            words(x, top + 30, f"TRAY: the floor is {long} x {short} mm", *advice),
            f'<path d="M{x - 4:g} {y:g}h8M{x:g} {y - 4:g}v8" {CUT}/>',
            words(x, y + 10, "The lens goes over this cross."),
            words(right + wall / 2, y - 3, "The stand goes", "behind this wall"),
        ]
    )


def stand():
    """The top is glued onto the sides, so their height is that of the printed arm's underside."""
    heights = {}
    for camera in CAMERAS:
        heights.setdefault(camera.arm_top_mm - STAND.head_thickness, []).append(camera.name)
    height = CAMERAS[0].arm_top_mm - STAND.head_thickness
    left, top, nose = 2, 2, STAND.head_size / 2
    reach = nose + STAND.floor_size[1] / 2 + STAND.wall
    front, back, foot = left + reach, left + reach + FOOT_MM, top + height
    side = [(left, top), (back, top), (back, foot), (front, foot), (front, top + 45), (left, top + 10)]
    spine = back + 4
    parts = [outline(side), rectangle(spine, top, SPAN_MM, height)]
    parts += [words(front + FOOT_MM / 2, 24, "SIDE", "Cut two"), words(spine + SPAN_MM / 2, 24, "BACK")]

    taller = []
    for level, names in sorted(heights.items()):
        if level > height:
            taller.append(f"{', '.join(names)}: add {level - height:g} mm at the feet")
            continue
        for start, width in ((front, FOOT_MM), (spine, SPAN_MM)):
            if level < height:
                parts.append(outline([(start, top + level), (start + width, top + level)], CUT, "polyline"))
            parts.append(words(start + width / 2, top + level - 2, ", ".join(names)))

    x, start = left + reach / 2, 58
    lens = start + nose
    parts.append(rectangle(x - SPAN_MM / 2, start, SPAN_MM, reach + FOOT_MM))
    parts += [
        f'<circle cx="{x + across:g}" cy="{lens + along:g}" r="1.1" {CUT}/>'
        for across, along in STAND.module_holes
    ]
    parts.append(f'<path d="M{x - 3:g} {lens:g}h6M{x:g} {lens - 3:g}v6" {CUT}/>')
    parts.append(words(x, start + 6, "The ribbon leaves here"))
    parts.append(words(x, lens + 30, "TOP", "Pierce the four holes.", "The cross is the lens."))
    parts.append(
        words(x, foot - 20, "Cut the sides and the back off", "at the line under your camera.", *taller)
    )
    return sheet(parts)


SHEETS = {"cardboard-tray.svg": tray, "cardboard-stand.svg": stand}
