// Stands in for the toolkit's header of this name. The types are in prelude.h.
#pragma once

typedef __half half;
typedef __half2 half2;
