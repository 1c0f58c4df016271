#pragma once

#include <map>
#include <string>

namespace reprise::gpu {

// The .cuh files that are compiled at run time, by their names. The build defines this.
const std::map<std::string, std::string>& device_texts();

}  // namespace reprise::gpu
