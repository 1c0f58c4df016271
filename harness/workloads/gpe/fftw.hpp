// FFTW is under the GPL, so it has a module of its own, which is never installed.
#pragma once

#include "reference/gpe/fourier.hpp"

// With `is_timed`, FFTW picks its plans by timing them, so its last bits may differ between runs.
extern "C" [[gnu::visibility("default")]] void reprise_fftw(bool is_timed,
                                                            reprise::gpe::FourierMaker& maker);
