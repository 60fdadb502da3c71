def beam(width, height):
    return {"area": width * height}
