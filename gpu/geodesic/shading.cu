// The colours of reference/geodesic/shading.cpp, in FP32.
#include <math_constants.h>

#include "gpu/geodesic/tracer.hpp"
#include "gpu/support/kernel.cuh"

namespace reprise::gpu {
namespace {

using namespace geodesic;

constexpr int threads = 256;

struct Source {
  float theta, phi, redshift;
  float gain;  // The exposure times redshift^4.
};

__device__ float for_display(float intensity) {
  return __powf(intensity, 1 / 2.2F);
}

__device__ float3 black_body(float temperature, float intensity, float3 tint = {1, 1, 1}) {
  if (!(intensity > 0)) return {};
  const float coldness = 1 / fminf(fmaxf(temperature, 500), 1e6F);
  const auto planck = [&](float kelvins) {
    return __fdividef(__expf(kelvins / 6500) - 1, __expf(kelvins * coldness) - 1);
  };
  const float3 bands{planck(23587), planck(26160), planck(30942)};
  const float peak = fmaxf(bands.x, fmaxf(bands.y, bands.z));
  const auto shown = [&](float band) { return for_display(-expm1f(-intensity * (band / peak))); };
  return {shown(tint.x * bands.x), shown(tint.y * bands.y), shown(tint.z * bands.z)};
}

__device__ float3 stars(const Star* catalogue, const Source& source) {
  const float sin = sinf(source.theta);
  const float3 d{sin * cosf(source.phi), sin * sinf(source.phi), cosf(source.theta)};
  const float major = fmaxf(fabsf(d.x), fmaxf(fabsf(d.y), fabsf(d.z)));
  const int axis = fabsf(d.x) == major ? 0 : fabsf(d.y) == major ? 1 : 2;
  const float3 turned = axis == 0 ? d : axis == 1 ? float3{d.y, d.z, d.x} : float3{d.z, d.x, d.y};
  const auto cell = [&](float along) {
    return min(static_cast<int>((along / major + 1) * (star_cells / 2.0F)), star_cells - 1);
  };
  const int face = 2 * axis + (turned.x < 0 ? 1 : 0);
  const Star& star = catalogue[(face * star_cells + cell(turned.y)) * star_cells + cell(turned.z)];
  const float3 apart{d.x - star.direction[0], d.y - star.direction[1], d.z - star.direction[2]};
  const float distance2 = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
  const float profile = fmaxf(0, 1 - distance2 * (1 / (star_radius * star_radius)));
  return black_body(source.redshift * star.temperature,
                    source.gain * star.brightness * (profile * profile) * (profile * profile));
}

__device__ float3 panorama(const Sky& sky, const std::uint8_t* texels, const Source& source) {
  const int width = sky.panorama_width;
  const int height = sky.panorama_height;
  const float x = -source.phi * (width / (2 * CUDART_PI_F)) - 0.5F;
  const float y = fminf(fmaxf(source.theta * (height / CUDART_PI_F) - 0.5F, 0), height - 1);
  const int left = (static_cast<int>(floorf(x)) + 2 * width) % width;
  const int right = left + 1 == width ? 0 : left + 1;
  const int top = static_cast<int>(y);
  const auto colour = [&](int band) {
    const auto along = [&](std::int64_t row) {
      const float first = texels[3 * (row * width + left) + band];
      return first + (x - floorf(x)) * (texels[3 * (row * width + right) + band] - first);
    };
    const float level = along(top) + (y - top) * (along(min(top + 1, height - 1)) - along(top));
    return level * for_display(source.gain) * (1.0F / 255);
  };
  return {colour(0), colour(1), colour(2)};
}

__device__ float3 gas(const Disc& disc, double radius, const Source& source) {
  constexpr float over_peak = 7 * (49.0F / 36) * (49.0F / 36) * (49.0F / 36);
  const float x = static_cast<float>(disc.inner) / static_cast<float>(radius);
  const float flux = over_peak * x * x * x * fmaxf(0, 1 - sqrtf(x));
  const float pattern = 1 + disc.rings * sinf(23 * logf(x)) * sinf(61 * logf(x));
  return black_body(source.redshift * disc.temperature * sqrtf(sqrtf(flux)),
                    source.gain * flux * pattern);
}

// In FP64, as a symmetric scene puts whole lines of pixels close to the squares' edges.
__device__ float3 chequers(const Sphere& sphere, const Hit& hit, const Source& source) {
  const int square =
      static_cast<int>(hit.theta * 6 / CUDART_PI) + static_cast<int>(hit.phi * 6 / CUDART_PI + 6);
  return black_body(source.redshift * sphere.temperature,
                    source.gain * (square % 2 == 0 ? 1 : 0.3F),
                    {sphere.tint[0], sphere.tint[1], sphere.tint[2]});
}

__global__ void shade_pixels(const __grid_constant__ Scene scene, Tables tables, Maps maps,
                             std::uint8_t* image) {
  const std::int64_t pixel = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  if (pixel >= scene.pixels()) return;
  const Hit hit = maps.load(pixel);
  const float g = hit.redshift;
  const Source source{static_cast<float>(hit.theta), static_cast<float>(hit.phi), g,
                      scene.exposure * (g * g) * (g * g)};
  float3 colour{};
  if (hit.fate == Fate::unfinished) {
    colour = {1, 0, 1};
  } else if (hit.fate == Fate::disc) {
    colour = gas(scene.disc, hit.radius, source);
  } else if (hit.fate >= Fate::first_sphere) {
    colour = chequers(scene.spheres[hit.fate - Fate::first_sphere], hit, source);
  } else if (hit.fate == Fate::sky && tables.panorama != nullptr) {
    colour = panorama(scene.sky, tables.panorama, source);
  } else if (hit.fate == Fate::sky && tables.stars != nullptr) {
    colour = stars(tables.stars, source);
  }
  const auto level = [](float share) {
    return static_cast<std::uint8_t>(__float2int_rn(255 * fminf(share, 1)));
  };
  image[3 * pixel] = level(colour.x);
  image[3 * pixel + 1] = level(colour.y);
  image[3 * pixel + 2] = level(colour.z);
}

}  // namespace

void shade_rays(const Scene& scene, const Tables& tables, const Maps& maps,
                std::span<std::uint8_t> image, cudaStream_t stream) {
  if (std::ssize(image) != 3 * scene.pixels())
    throw std::invalid_argument("the image needs three bytes for each ray");
  launch(shade_pixels, {ceil_div(scene.pixels(), threads), threads}, stream, scene, tables, maps,
         image.data());
}

}  // namespace reprise::gpu
