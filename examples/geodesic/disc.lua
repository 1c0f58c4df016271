-- A fast-spinning hole. Its disc's far side is lensed over and under the shadow, and the side that
-- approaches is brighter and bluer.
metric { name = "kerr", spin = 0.8 }
camera { distance = 40, inclination = 83, fov = 60, pitch = 1, roll = 6 }
disc { outer = variable("outer", 16, 4, 35), temperature = 4800, rings = 0.55 }
image { width = 320, height = 150, exposure = 2.5 }
