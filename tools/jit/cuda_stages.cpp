#include "tools/jit/cuda_stages.hpp"

#include "gpu/jit/map.hpp"

namespace reprise::harness {

std::string cuda_stage(const std::string& stage, const jit::Program& program,
                       const jit::Sides& sides, int architecture) {
  std::string source = gpu::map_source(program, sides);
  if (stage == "source") return source;
  if (stage == "ptx") return gpu::compile_ptx(source, architecture);
  gpu::KernelCache cache(gpu::KernelCache::usual_folder());
  const std::size_t bytes = cache.cubin(source, architecture).size();
  return std::to_string(bytes) + " bytes, from the " +
         (cache.last_origin() == gpu::KernelCache::Origin::disk ? "disk\n" : "compiler\n");
}

}  // namespace reprise::harness
