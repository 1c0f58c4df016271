-- Spheres are seen where they were when their light left, so each image of one shows another
-- moment of its orbit.
metric "schwarzschild"
image { width = 256, height = 144, exposure = 2 }
frames { count = 4, interval = 10 }

local size = variable("size", 1, 0.2, 2.5)
local colours = { { 1, 0.25, 0.15 }, { 0.3, 1, 0.3 }, { 0.3, 0.5, 1 } }
for i, colour in ipairs(colours) do
  sphere { orbit = 4 + 3 * i, azimuth = 120 * i, radius = size, colour = colour }
end

-- On an inclined geodesic, whose periapsis turns.
sphere { distance = 16, velocity = { 0, -0.2, 0.15 }, radius = size, temperature = 4000 }

camera { distance = 40, fov = 55 }
camera(function(t)
  return { inclination = 78 + 8 * math.sin(t / 80) }
end)
