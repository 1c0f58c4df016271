// Reads the case that reprise gives a port, and writes its answer. Every array is held as doubles.
#ifndef REPRISE_IO_H
#define REPRISE_IO_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNSUPPORTED = 77, MAX_RANK = 8 };

// If the case has no such array, `data` is null.
typedef struct {
  int rank;
  int64_t shape[MAX_RANK];
  int64_t count;
  double* data;
  double* imaginary;  // Zeros, unless the array is complex.
} array;

static const char* case_folder;
static char case_parameters[65536];

static inline void require(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "cannot read or write %s\n", what);
  exit(1);
}

static inline FILE* open_file(const char* part, const char* name, const char* end,
                              const char* mode) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s%s%s", case_folder, part, name, end);
  return fopen(path, mode);
}

static inline void open_case(const char* folder) {
  case_folder = folder;
  FILE* file = open_file("", "params", ".json", "r");
  require(file && fread(case_parameters, 1, sizeof case_parameters - 1, file) > 0, "params.json");
  fclose(file);
}

// Its value as params.json has it, up to the end of the file; null if there is none.
static inline const char* parameter_text(const char* name) {
  char key[256];
  snprintf(key, sizeof key, "\n  \"%s\": ", name);
  const char* found = strstr(case_parameters, key);
  return found ? found + strlen(key) : NULL;
}

// True is 1. NaN if it is unset.
static inline double parameter(const char* name) {
  const char* text = parameter_text(name);
  return !text ? NAN : *text == 't' ? 1 : strtod(text, NULL);
}

// `lengths` is at the opening bracket of a list.
static inline array new_array(const char* lengths) {
  array made = {.count = 1};
  for (char* end = (char*)lengths; made.rank < MAX_RANK && *end != ')' && *end != ']';) {
    const char* start = end + 1;
    const int64_t length = strtoll(start, &end, 10);
    if (end == start) break;
    made.count *= made.shape[made.rank++] = length;
  }
  made.data = calloc(made.count + 1, sizeof(double));
  made.imaginary = calloc(made.count + 1, sizeof(double));
  require(made.data && made.imaginary, "an array of that size");
  return made;
}

static inline double read_element(FILE* file, char kind, int width) {
  union {
    uint64_t bits;
    float f32;
    double f64;
  } value = {0};
  require(fread(&value, width, 1, file) == 1, "an input");
  const int spare = 64 - 8 * width;
  if (kind == 'i') return (double)((int64_t)(value.bits << spare) >> spare);
  if (kind != 'f') return (double)value.bits;
  if (width > 2) return width == 4 ? value.f32 : value.f64;
  const int exponent = value.bits >> 10 & 31;
  const double digits = (value.bits & 1023) + (exponent > 0 ? 1024 : 0);
  return ldexp(value.bits >> 15 ? -digits : digits, (exponent > 0 ? exponent : 1) - 25);
}

static inline array read_input(const char* name) {
  FILE* file = open_file("inputs/", name, ".npy", "rb");
  if (!file) return (array){0};
  char header[1024];
  require(fseek(file, 10, SEEK_SET) == 0 && fgets(header, sizeof header, file), name);
  const char* type = strstr(header, "'descr': '") + 11;
  const int parts = *type == 'c' ? 2 : 1;
  const int width = atoi(type + 1) / parts;
  array read = new_array(strchr(header, '('));
  for (int64_t i = 0; i < read.count; ++i) {
    read.data[i] = read_element(file, parts == 2 ? 'f' : *type, width);
    if (parts == 2) read.imaginary[i] = read_element(file, 'f', width);
  }
  fclose(file);
  return read;
}

// Zeros, in the shape that the case asks for.
static inline array new_output(const char* name) {
  char key[200];
  snprintf(key, sizeof key, "shape.%s", name);
  return parameter_text(key) ? new_array(parameter_text(key)) : (array){0};
}

// It is written as complex, which reprise takes for a real output too.
static inline void write_output(const char* name, array values) {
  if (!values.data) return;
  char lengths[192] = "";
  for (int axis = 0; axis < values.rank; ++axis) {
    sprintf(lengths + strlen(lengths), "%lld,", (long long)values.shape[axis]);
  }
  char header[246];
  snprintf(header, sizeof header, "{'descr': '<c16', 'fortran_order': False, 'shape': (%s)}",
           lengths);
  FILE* file = open_file("outputs/", name, ".npy", "wb");
  require(file && fprintf(file, "\x93NUMPY%c%c%c%c%-245s\n", 1, 0, 246, 0, header) == 256, name);
  for (int64_t i = 0; i < values.count; ++i) {
    require(fwrite((double[]){values.data[i], values.imaginary[i]}, 16, 1, file) == 1, name);
  }
  require(fclose(file) == 0, name);
}

#endif
