// The tracers' tables and maps as the harness's arrays.
#pragma once

#include <cstring>

#include "harness/core/workload/runner.hpp"
#include "harness/workloads/geodesic/setup.hpp"

namespace reprise::harness::geodesic_adapter {

// A row for each record, all of whose fields are of one type.
template <class Field, class Record>
Array as_array(const std::vector<Record>& records) {
  const Array array({dtype_of<Field>(), {std::ssize(records), sizeof(Record) / sizeof(Field)}});
  std::memcpy(array.data(), records.data(), records.size() * sizeof(Record));
  return array;
}

// Also tells the scene how large the panorama is.
Arrays inputs_of(Setup& setup, Arrays backdrop);
Specs output_specs(const geodesic::Scene& scene);

geodesic::Tables tables_in(const Views& inputs);
geodesic::Maps maps_in(const Views& outputs);

// On this thread.
void render_pixel(const Setup& setup, const geodesic::Integrator& integrator,
                  const geodesic::Tables& tables, const geodesic::Maps& maps, std::uint8_t* image,
                  std::int64_t pixel);
// Queues all pixels on the stream. Defined only in a build with CUDA.
void render_on_gpu(const Setup& setup, const geodesic::Integrator& integrator, const Views& inputs,
                   const Views& outputs, CUstream_st* stream);

// One frame of `image`, with each square of so many rays a side averaged into a pixel.
Array frame_of(const Array& image, std::int64_t frame, std::int64_t supersample);

}  // namespace reprise::harness::geodesic_adapter
