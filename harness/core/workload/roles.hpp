#pragma once

namespace reprise::harness {

enum class Role { reference, gpu, peer, port };
enum class Processor { cpu, gpu };

}  // namespace reprise::harness
