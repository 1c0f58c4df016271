#pragma once

#include "tools/view/studio.hpp"

namespace reprise::harness::geodesic_adapter {

// Serves the page on 127.0.0.1 until the process ends, and prints its address. Port 0 is any free
// one. Throws EnvironmentError if the port is taken.
void serve(Studio& studio, int port);

}  // namespace reprise::harness::geodesic_adapter
