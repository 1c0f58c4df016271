// The types that both tracers take. A Vec's axes are those of x = r n, where
// n = (sin theta cos phi, sin theta sin phi, cos theta).
#pragma once

#include <cstdint>
#include <limits>

#include "reference/geodesic/vec.hpp"

namespace reprise::geodesic {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

// A photon or a massive particle. With n and j in place of the angles and their momenta, no
// equation is singular on the axis.
struct Particle {
  double t = 0;
  double r = 0;
  double p_r = 0;
  Vec n;
  Vec j;              // The angular momentum: j.z = p_phi, and j^2 = p_theta^2 + p_phi^2 / sin^2.
  double energy = 0;  // -p_t.
};

struct Camera {
  double time = 0;
  Vec position;
  Vec forward;   // A unit vector in the camera's rest frame.
  Vec right;     // From the middle of the picture to its edge,
  Vec up;        // as a tangent, or as a length if the rays are parallel.
  Vec velocity;  // As the local zero-angular-momentum observer measures it.
};

// Opaque, thin and on circular orbits towards greater phi. There is none if outer is 0.
struct Disc {
  double inner = 0;
  double outer = 0;
  float temperature = 0;  // At its hottest radius.
  float rings = 0;        // The contrast of a pattern.
};

// One moment of a sphere's worldline.
struct Pose {
  Vec position;
  Vec velocity;  // dx/dt.
  Vec momentum;  // Of a unit mass, for the zero-angular-momentum observer. All its surface shares
                 // it.
  double size = 0;  // Its proper radius.
  Vec axes[3];      // What a unit step along x, y and z is in its rest frame.
};

struct Sphere {
  double radius = 0;
  float temperature = 0;
  float tint[3] = {};
};

// Every worldline has poses at these times.
struct Timeline {
  double start = 0;
  double spacing = 1;
  std::int64_t poses = 0;
};

// One lies in each cell of a grid on each face of a cube.
struct Star {
  float direction[3];
  float brightness;
  float temperature;
};
inline constexpr int star_cells = 128;
inline constexpr int star_count = 6 * star_cells * star_cells;
inline constexpr float star_radius = 0.0012F;

struct Sky {
  double radius = infinity;
  int panorama_width = 0;
  int panorama_height = 0;
};

inline constexpr int max_spheres = 16;

struct Scene {
  std::int64_t frames = 1;
  int width = 1;
  int height = 1;
  bool parallel_rays = false;
  Disc disc;
  Sky sky;
  int sphere_count = 0;
  Sphere spheres[max_spheres];
  Timeline timeline;
  float exposure = 1;

  bool keeps_time = false;    // Required if there are spheres.
  double capture_radius = 0;  // A ray that falls inside it meets nothing more.
  double reach = 0;           // Nor does one that climbs beyond it, but for the sky at infinity.

  constexpr std::int64_t pixels() const { return frames * height * width; }
};

// In the memory of the processor that traces. Without stars or a panorama, the sky is black.
struct Tables {
  const Camera* cameras = nullptr;         // [frame]
  const Pose* worldlines = nullptr;        // [sphere][pose]
  const Star* stars = nullptr;             // [face][cell][cell]
  const std::uint8_t* panorama = nullptr;  // [row][column][colour]
};

enum Fate : std::uint8_t { sky, captured, disc, unfinished, first_sphere };

// Where a ray comes from. What does not apply to its fate is 0.
struct Hit {
  std::uint8_t fate = Fate::unfinished;
  int steps = 0;
  double theta = 0;  // On a sphere, about its own centre.
  double phi = 0;
  double radius = 0;
  double redshift = 0;  // The frequency seen, over the frequency emitted.
  double delay = 0;     // In coordinate time.
};

// Each is [frame][row][column], with the top row first.
struct Maps {
  std::uint8_t* fate = nullptr;
  std::int32_t* steps = nullptr;
  double* theta = nullptr;
  double* phi = nullptr;
  double* radius = nullptr;
  double* redshift = nullptr;
  double* delay = nullptr;  // Null unless the scene keeps time.

  constexpr void store(std::int64_t pixel, const Hit& hit) const {
    fate[pixel] = hit.fate;
    steps[pixel] = hit.steps;
    theta[pixel] = hit.theta;
    phi[pixel] = hit.phi;
    radius[pixel] = hit.radius;
    redshift[pixel] = hit.redshift;
    if (delay != nullptr) delay[pixel] = hit.delay;
  }

  constexpr Hit load(std::int64_t pixel) const {
    return {.fate = fate[pixel],
            .theta = theta[pixel],
            .phi = phi[pixel],
            .radius = radius[pixel],
            .redshift = redshift[pixel],
            .delay = delay != nullptr ? delay[pixel] : 0};
  }
};

enum class Method {
  fixed,     // Hamilton's equations, by classical Runge-Kutta.
  adaptive,  // The same, by Dormand and Prince's pair of orders 5 and 4.
  separated  // Kerr and Newman's separated equations, by Taylor series.
};

struct Integrator {
  Method method = Method::adaptive;
  double tolerance = 1e-10;  // Of one step. With any method, it also bounds what infinity adds.
  double step = 0.02;        // A fixed step lasts this times r, in coordinate time.
  int max_steps = 100'000;
};

// Of a ray in the equatorial plane, from infinity to infinity.
struct Deflection {
  std::uint8_t fate = Fate::unfinished;
  double angle = 0;
};

}  // namespace reprise::geodesic
