-- A fast-spinning hole. Its disc's far side is lensed over and under the shadow, and the side that
-- approaches is brighter and bluer.
metric { name = "kerr", spin = 0.95 }
camera { distance = 40, inclination = 82, fov = 52, roll = 6 }
disc { outer = variable("outer", 17, 4, 35), temperature = 4300, rings = 0.55 }
image { width = 320, height = 150, exposure = 4 }
