std = "lua54"
max_line_length = 100
files["examples/geodesic"].read_globals = {
  "camera", "disc", "frames", "image", "integrator", "metric", "sky", "sphere", "variable",
}
-- The sandbox takes functions out of the string library.
files["formats/scenes/sandbox.lua"].globals = { "string" }
