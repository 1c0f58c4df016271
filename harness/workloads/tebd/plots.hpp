#pragma once

#include "harness/workloads/tebd/setup.hpp"

namespace reprise::harness::tebd_adapter {

// The tables, with history.svg, and for a chain in real time, light-cone.svg.
Problem::Files with_plots(Problem::Files tables, const Setup& setup, const tebd::History& history);

}  // namespace reprise::harness::tebd_adapter
