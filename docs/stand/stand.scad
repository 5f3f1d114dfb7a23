// Bluesday's stand, in millimetres. docs/stand.md says how to build it.
// The end of this file says where each figure comes from.
// The origin is on the table, under the lens. The player sits at -y, and the post is at +y.
// model.py reads every line of the form `name = plain value;`.

/* [What to draw] */
part = "device"; // [device, tray, arm, console-leds, console-stick, bezel-0.96, bezel-1.3, bezel-blank, spacers, clashes]
// Only the view of the device depends on this: the same parts serve every camera.
camera = "Module 3"; // [Module 3, Module 3 Wide, Module 2, Module 1, HQ, USB webcam]

/* [Tray] */
floor_size = [160, 120];
floor_thickness = 3;
felt = 1;
wall = 3;
rim = 35;

/* [Post and arm] */
post_height = 178;
post_wall = 5;
arm_length = 150;
leg = [22, 16];
head_size = 38;
head_thickness = 5;
brace_depth = 40;
hole_pitch = 10;
// The lowest and the highest hole: of the post from the table, and of the arm from its foot.
post_holes = [50, 170];
leg_holes = [10, 100];
// The gap on each side of a sliding fit. Raise it if the parts bind.
play = 0.3;
spacer = 4;

/* [Console] */
console_depth = 112;
// An LED that stands in a breadboard on uncut legs just reaches through.
console_height = 32;
console_top = 2;
// Both are measured from the tray. The button is beside the screen.
lights_at = 45;
screen_at = 87;
button_right = 50;
button_hole = 12.4;
led_hole = 5.3;
led_pitch = 15.24;
// The square hole that takes a bezel, which carries the OLED.
screen_hole = 42;
bezel_size = 45;
bezel_thickness = 2;
bezel_rim = 1.2;
// How far a window reaches beyond the pixels.
window_margin = 1;

/* [Hidden] */
// Name, height of the arm's top over the table, view across and along in degrees, depth with the lens,
// closest focus, and kind of holes. Module 1 needs a close-up lens, and the webcam's figures are assumed.
cameras = [
    ["Module 3",      230, [66, 41],      11.5, 100, "module"],
    ["Module 3 Wide", 150, [102, 67],     12.4,  50, "module"],
    ["Module 2",      190, [62.2, 48.8],   9,   100, "module"],
    ["Module 1",      230, [53.5, 41.41],  9,     0, "module"],
    ["HQ",            290, [55, 45],      52.4, 200, "hq"],
    ["USB webcam",    260, [50, 39],      35,     0, "none"]
];
// From the lens, with the ribbon leaving towards the player.
module_holes = [[-10.5, 0], [10.5, 0], [-10.5, 12.5], [10.5, 12.5]];
hq_holes = [[-15, -15], [15, -15], [-15, 15], [15, 15]];
// Across and along the board, from the hole beside pin 1.
pi_holes = [[0, 0], [0, 58], [49, 0], [49, 58]];
zero_holes = [[0, 0], [0, 58], [23, 0], [23, 58]];
// That hole's x and z: high enough to pull the SD card out downwards.
pi_at = [76, 26];
// Eight pixels of 5 mm, 6.35 mm apart.
stick_window = [50.8, 5.6];
// Name, board, pixels, and how far the pixels' middle lies from the board's, towards the pins.
oleds = [
    ["0.96", [27.9, 27.6], [21.74, 10.86], 1.8],
    ["1.3",  [35, 33],     [29.5, 14.8],   2]
];
oled_glass = 1.5;
breadboard = [165, 55, 10];
die = 16;
ribbon = 500;

$fn = 24;
hair = 0.02;
outside = floor_size + 2 * [wall, wall];
back = outside.y / 2;
leg_back = back + play + leg.y;
post_back = leg_back + post_wall;
post_width = leg.x + 2 * (play + post_wall);
console_back = 2 * wall;

// Helpers

module box(from, to) translate(from) cube(to - from);

// Extrudes an (x, z) outline from one y to another.
module along_y(from, to) translate([0, to, 0]) rotate([90, 0, 0]) linear_extrude(to - from) children();

// A level hole with a pointed roof, which needs no support.
module teardrop(d) {
    circle(d = d);
    rotate(45) square(d / 2);
}

module dovetails(grow = 0) for (side = [-1, 1]) translate([side * outside.x / 3, -back])
    offset(delta = grow) polygon([[-5, 1], [5, 1], [5, 0], [8, -wall], [-8, -wall], [-5, 0]]);

function on_wing(hole) = [pi_at[0] - hole[0], pi_at[1] + hole[1]];

// Printed parts, each where it sits in the device

module tray() {
    difference() {
        box([-outside.x / 2, -back, 0], [outside.x / 2, back, rim]);
        translate([0, 0, floor_thickness]) linear_extrude(rim) square(floor_size, center = true);
    }
    linear_extrude(console_height - 8) dovetails();
    post();
    wing();
}

// A channel, open towards the tray. Its back and sides square the arm up, so the screws only clamp.
module post() {
    for (side = [0, 1]) mirror([side, 0, 0])
        box([leg.x / 2 + play, back - 1, 0], [post_width / 2, post_back, post_height]);
    along_y(leg_back, post_back) difference() {
        translate([-post_width / 2, 0]) square([post_width, post_height]);
        for (z = [post_holes[0] : hole_pitch : post_holes[1]]) translate([0, z]) teardrop(4.5);
    }
}

// The Pi hangs behind this, which also hides its lights from the camera.
module wing() {
    along_y(post_back - wall, post_back) difference() {
        translate([post_width / 2 - 1, 0])
            square([outside.x / 2 - post_width / 2 + 1, on_wing(pi_holes[1])[1] + 6]);
        for (hole = concat(pi_holes, zero_holes)) translate(on_wing(hole)) teardrop(2.9);
    }
    box([outside.x / 2 - wall, back - 1, 0], [outside.x / 2, post_back, pi_at[1] - 8]);
}

// Its top is at z = 0.
module arm() {
    along_y(back + play, leg_back) difference() {
        translate([-leg.x / 2, -arm_length]) square([leg.x, arm_length]);
        for (z = [leg_holes[0] : hole_pitch : leg_holes[1]])
            translate([0, z - arm_length]) rotate(180) teardrop(4.5);
    }
    hull() {
        box([-leg.x / 2, head_size / 2 + 2, -head_thickness], [leg.x / 2, leg_back, 0]);
        box([-leg.x / 2, back + play, -brace_depth], [leg.x / 2, leg_back, 0]);
    }
    translate([0, 0, -head_thickness]) linear_extrude(head_thickness) difference() {
        hull() {
            square(head_size, center = true);
            translate([-leg.x / 2, 0]) square([leg.x, back - 10]);
        }
        for (hole = module_holes) translate(hole) circle(d = 2.4);
        for (hole = hq_holes) translate(hole) circle(d = 2.9);
    }
}

// A bridge over the breadboard, open at both ends for the wires.
module console(lights) difference() {
    front = -back - console_depth;
    box([-outside.x / 2, front, 0], [outside.x / 2, -back - play, console_height]);
    box([-outside.x, front + wall, -1], [outside.x, -back - console_back, console_height - console_top]);
    translate([0, 0, -1]) linear_extrude(console_height - 6) dovetails(play);
    linear_extrude(console_height + 1) {
        translate([button_right, -back - screen_at]) circle(d = button_hole);
        translate([0, -back - screen_at]) square(screen_hole, center = true);
        translate([0, -back - lights_at])
            if (lights == "stick") square(stick_window, center = true);
            else for (day = [-3 : 3]) translate([day * led_pitch, 0]) circle(d = led_hole);
    }
}

// Its underside is at z = 0. With no OLED, it is a blank cover.
module bezel(oled) {
    inside = screen_hole - 2 * (play + bezel_rim);
    difference() {
        union() {
            linear_extrude(bezel_thickness) square(bezel_size, center = true);
            translate([0, 0, -console_top]) linear_extrude(console_top + 1) difference() {
                square(screen_hole - 2 * play, center = true);
                square(inside, center = true);
            }
        }
        if (oled) {
            // The window widens upwards, so that a seated player sees the lowest pixels.
            window = oled[2] + 2 * [window_margin, window_margin];
            cube([window.x, window.y, 20], center = true);
            hull() for (z = [0.4, bezel_thickness + 0.4])
                translate([0, 0, z]) linear_extrude(hair) offset(delta = z - 0.4) square(window, center = true);
            // The pins' solder may stand higher than the glass.
            translate([0, pins_y(oled), 0]) cube([13, 5, bezel_thickness], center = true);
        }
    }
}

function pins_y(oled) = oled[1].y / 2 - oled[3] - 1.5;

module at_screen() translate([0, -back - screen_at, console_height]) children();

module one_spacer() linear_extrude(spacer) difference() {
    circle(d = 4.8);
    circle(d = 2.8);
}

// Bought parts, roughly: for the picture and the search for clashes

function board_top(cam) = cam[1] - head_thickness - spacer;
function holes_of(cam) = cam[5] == "module" ? module_holes : cam[5] == "hq" ? hq_holes : [];

module screw(d, length, grip) color("silver") {
    cylinder(d = d, h = length);
    translate([0, 0, -0.7 * d - hair]) cylinder(d = 1.8 * d, h = 0.7 * d);
    translate([0, 0, grip + hair]) cylinder(d = 2 * d, h = 0.8 * d, $fn = 6);
}

// In the lowest and the highest holes that meet.
module arm_screws(cam) {
    foot = cam[1] - arm_length;
    for (z = [max(post_holes[0], foot + leg_holes[0]), min(post_holes[1], foot + leg_holes[1])])
        translate([0, post_back, z]) rotate([90, 0, 0]) screw(4, 25, post_wall + leg.y);
}

module camera_module(cam) {
    small = cam[5] == "module";
    translate([0, 0, board_top(cam)]) {
        color("seagreen")
            if (small) box([-12.5, -9.4, -1], [12.5, 14.5, 0]);
            else box([-19, -19, -1.4], [19, 19, 0]);
        color("#222") translate([0, 0, -cam[3]]) cylinder(d = small ? 10 : 30, h = cam[3] - 1);
        for (hole = holes_of(cam)) translate(hole) {
            color("white") translate([0, 0, -hair]) one_spacer();
            translate([0, 0, spacer + head_thickness]) rotate([180, 0, 0])
                screw(small ? 2 : 2.5, small ? 12 : 16, head_thickness + spacer + 1.4);
        }
    }
}

// With its header outwards and its SD card down.
module pi(holes) translate([pi_at[0], post_back + spacer, pi_at[1]]) {
    full_size = holes == pi_holes;
    color("seagreen") box([-holes[2][0] - 3.5, 0, -3.5], [3.5, 1.6, full_size ? 81.5 : 61.5]);
    color("#222") box([-2.5, 1.6, 3.6], [2.5, 10, 54.4]);
    if (full_size) color("silver") for (x = [-50, -32, -13]) box([x, 1.6, 64], [x + 15, 17, 84]);
    for (hole = holes) translate([-hole[0], 0, hole[1]]) rotate([90, 0, 0]) {
        color("white") translate([0, 0, -hair]) one_spacer();
        translate([0, 0, -1.6]) screw(2.5, 12, 1.6 + spacer + wall);
    }
}

module on_breadboard() {
    color("ivory") translate([-breadboard.x / 2, -back - console_back - play - breadboard.y, 0])
        cube(breadboard);
    for (day = [-3 : 3]) translate([day * led_pitch, -back - lights_at, console_height - console_top])
        color(day == -1 || day == 1 || day == 2 ? "red" : "#533") {
            cylinder(d = 5, h = 6);
            translate([0, 0, 6]) sphere(d = 5);
        }
    color("#2158d0") translate([button_right, -back - screen_at, console_height]) {
        translate([0, 0, -20]) cylinder(d = 12, h = 26);
        translate([0, 0, hair]) cylinder(d = 17, h = 2);
    }
}

// Under its bezel, with its pins towards the tray and room for their plugs and the wires' bend.
module oled_module(oled) translate([0, 0, -hair]) {
    color("#111") translate([0, 0, -oled_glass]) linear_extrude(oled_glass)
        square([oled[1].x - 1, oled[2].y + 8], center = true);
    color("#2158d0") translate([0, -oled[3], -oled_glass - 1.6]) linear_extrude(1.6) square(oled[1], center = true);
    color("#222") translate([0, pins_y(oled), -28]) linear_extrude(28.8) square([10.2, 2.6], center = true);
    color("white") linear_extrude(0.1) for (row = [0, 1]) translate([0, oled[2].y * (0.25 - row / 2)])
        text(["Tue Thu", "Fri"][row], oled[2].y / 3, halign = "center", valign = "center");
}

// Round the arm's nose, back over it and the post, and down to a Pi 4's socket.
function ribbon_path(cam) = let (over = max(cam[1], post_height) + 3, nose = -head_size / 2) [
    [0, -5, board_top(cam) + 1], [0, nose - 4, board_top(cam) + 1], [0, nose - 9, cam[1] - 3],
    [0, nose - 4, cam[1] + 3], [0, 25, cam[1] + 3], [0, back - 2, over], [0, post_back + 2, over],
    [2, post_back + 16, over - 12], [pi_at[0] - 41, post_back + 32, pi_at[1] + 80],
    [pi_at[0] - 41, post_back + 24, pi_at[1] + 46], [pi_at[0] - 41, post_back + 6, pi_at[1] + 42]
];
function length_of(path, from = 0) =
    from == len(path) - 1 ? 0 : norm(path[from + 1] - path[from]) + length_of(path, from + 1);

module ribbon_cable(cam) {
    path = ribbon_path(cam);
    color("#d9932f") for (i = [1 : len(path) - 1]) hull()
        for (end = [path[i - 1], path[i]]) translate(end) cube([16, 0.4, 0.4], center = true);
}

module one_die(body, ink, pips) translate([0, 0, floor_thickness + felt]) {
    color(body) linear_extrude(die) offset(2) square(die - 4, center = true);
    color(ink) for (pip = pips) translate([4.2 * pip.x, 4.2 * pip.y, die]) cylinder(d = 3.2, h = 0.1);
}

module faceplate() translate([0, -back - lights_at, console_height]) {
    color("white") box([-60, -18, 0], [60, 24, 0.2]);
    color("#2158d0") translate([0, 16, 0]) linear_extrude(0.4) text("Bluesday", 4.5, halign = "center");
    color("black") for (day = [0 : 6]) translate([(day - 3) * led_pitch, 8, 0]) linear_extrude(0.4)
        text(["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"][day], 3.8, halign = "center");
}

module device(cam) {
    color("#9a9a96") tray();
    color("#74746f") translate([0, 0, cam[1]]) arm();
    color("#74746f") console("leds");
    color("#3d7a50") translate([0, 0, floor_thickness]) linear_extrude(felt) square(floor_size, center = true);
    arm_screws(cam);
    camera_module(cam);
    ribbon_cable(cam);
    pi(pi_holes);
    on_breadboard();
    faceplate();
    at_screen() { color("#9a9a96") bezel(oleds[1]); oled_module(oleds[1]); }
    translate([-30, 20]) rotate(20) one_die("#2f66e0", "white", [[-1, -1], [0, 0], [1, 1]]);
    translate([15, 5]) rotate(-25) one_die("white", "black", [[-1, -1], [-1, 1], [0, 0], [1, -1], [1, 1]]);
}

// Every line from the lens to the floor, or to the top of a die.
module sight(cam) hull() {
    translate([0, 0, board_top(cam) - cam[3]]) cube(hair, center = true);
    translate([0, 0, floor_thickness + felt]) linear_extrude(die)
        square(floor_size - [hair, hair], center = true);
}

// Whatever two things both occupy, with each camera. It should be nothing.
module clashes() {
    for (cam = cameras) {
        needed = length_of(ribbon_path(cam));
        assert(needed <= ribbon, str(cam[0], " needs ", needed, " mm of ribbon"));
        intersection() {
            tray();
            union() { translate([0, -hair, cam[1]]) arm(); arm_screws(cam); sight(cam); }
        }
        intersection() {
            translate([0, 0, cam[1]]) arm();
            union() { arm_screws(cam); camera_module(cam); sight(cam); }
        }
    }
    for (holes = [pi_holes, zero_holes]) intersection() { tray(); pi(holes); }
    for (lights = ["leds", "stick"]) intersection() { tray(); console(lights); }
    intersection() { console("leds"); on_breadboard(); }
    for (oled = oleds) {
        at_screen() intersection() { bezel(oled); oled_module(oled); }
        intersection() {
            at_screen() translate([0, 0, hair]) { bezel(oled); oled_module(oled); }
            union() { console("leds"); on_breadboard(); faceplate(); }
        }
    }
}

// Each part comes out as it lies on the printer's bed.
module face_down(top) translate([0, 0, top]) rotate([0, 180, 0]) children();

if (part == "device") device([for (cam = cameras) if (cam[0] == camera) cam][0]);
if (part == "tray") tray();
if (part == "arm") face_down(0) arm();
if (part == "console-leds") face_down(console_height) console("leds");
if (part == "console-stick") face_down(console_height) console("stick");
for (oled = oleds) if (part == str("bezel-", oled[0])) face_down(bezel_thickness) bezel(oled);
if (part == "bezel-blank") face_down(bezel_thickness) bezel();
if (part == "spacers") for (x = [0 : 3], y = [0 : 1]) translate([8 * x, 8 * y]) one_spacer();
if (part == "clashes") clashes();

// Where the dimensions come from. We could not open Raspberry Pi's mechanical drawings, so the hole patterns are
// second-hand. Repositories are on GitHub.
//
// - Fields of view, depths and closest focus. Raspberry Pi: hardware_specification.adoc and lens.adoc, in
//   raspberrypi/documentation.
// - Modules 2 and 3 have the same board and holes. Raspberry Pi: the camera's advanced.adoc, in the same.
// - Their holes are 21 x 12.5 mm apart, with the lens between the pair nearer the ribbon. Second-hand:
//   vitamins/cameras.scad in nophead/NopSCADlib. It models Modules 1 and 2; we assume that Module 3's lens is
//   in the same place.
// - The HQ's holes are 30 mm apart. Second-hand, from other people's mounts. One, in lkiesow/3d-models, has
//   30.4 mm.
// - The Pi 4's holes are 58 x 49 mm apart, and the Zero's 58 x 23 mm. Second-hand:
//   raspberry/PiPcbConstants.scad in RalfLangeDresden/RaspberryPiCases. We take the Pi 5 and the Zero 2 W to
//   match them.
// - The stick is 50.8 mm long, with pixels 6.35 mm apart. Adafruit: Adafruit NeoPixel 8 Stick v2.brd, in
//   adafruit/NeoPixel-Sticks. Other makers' sticks may differ.
// - A 0.96-inch OLED's pixels cover 21.74 x 10.86 mm. SunFounder: oled_screen.rst, in sunfounder/pironman5.
// - Its board is 27.9 x 27.6 mm, with the picture 1.8 mm off centre. Second-hand: ssd1306/ssd1306.scad in
//   jeffhiltz/openscad-components. Makers' screw holes differ, so the bezel uses none.
// - A 1.3-inch OLED's board is about 35 x 33 mm. Jim Rowe, in Silicon Chip, October 2023. We work out its
//   pixels from the diagonal, and assume that they are 2 mm off centre.
// - The breadboard, the button, the LEDs' legs and the Pi's sockets. Common sizes, from no drawing.
