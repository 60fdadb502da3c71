def bracket(load, width, height):
    return {
        "stress": 6 * 1000 * load / (width * height**2),
        "sag": 2000 * load / (width * height**3),
    }
