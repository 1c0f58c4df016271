#include <cmath>

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/arrays/hash.hpp"
#include "reference/support/splitmix.hpp"
#include "tests/support/helpers.hpp"

namespace reprise::harness {
namespace {

using test::refused_with;

Array random_array(DType dtype, std::uint64_t seed) {
  const SplitMix stream(seed);
  Shape shape(stream.bits(0) % 5);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = static_cast<std::int64_t>(stream.bits(axis + 1) % 6);
  }
  Array array({dtype, shape});
  for (std::size_t i = 0; i < array.bytes().size(); ++i) {
    array.data()[i] = static_cast<char>(stream.bits(i + 9));
  }
  return array;
}

std::string npy_file(const std::string& header, const std::string& data = "") {
  return std::string(npy_magic) + std::string{1, 0, static_cast<char>(header.size()), 0} + header +
         data;
}

TEST(Npy, RoundTripsEveryTypeShapeOrderAndByteOrder) {
  const test::TemporaryFolder folder;
  const Path path = folder.path() / "array.npy";
  for (std::uint64_t seed = 0; seed < 8 * dtype_count; ++seed) {
    const auto dtype = static_cast<DType>(seed % dtype_count);
    if (dtype == DType::bf16) continue;
    const Array written = random_array(dtype, seed);
    write_npy(path, written,
              {(seed & 1) != 0, (seed & 2) != 0 ? std::endian::big : std::endian::little});
    const Array read = ArrayFile(path).read();
    ASSERT_EQ(read.spec(), written.spec()) << "seed " << seed;
    ASSERT_EQ(read.bytes(), written.bytes()) << "seed " << seed;
  }
}

TEST(Npy, ReadsFortranOrderAsTheSameMatrix) {
  const test::TemporaryFolder folder;
  const auto path = folder.write(
      "a.npy", npy_file("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", "adbecf"));
  EXPECT_EQ(ArrayFile(path).read().bytes(), "abcdef");
}

TEST(Npy, RefusesEveryTruncation) {
  const test::TemporaryFolder folder;
  const std::string whole =
      npy_file("{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }", "abcd");
  ASSERT_EQ(ArrayFile(folder.write("a.npy", whole)).spec().count(), 2);
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THAT([&] { ArrayFile(folder.write("a.npy", whole.substr(0, length))); },
                refused_with("a.npy"));
  }
}

TEST(Npy, RefusesAShapeThatOverflows) {
  const test::TemporaryFolder folder;
  const auto path = folder.write(
      "a.npy",
      npy_file("{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296), }"));
  EXPECT_THAT([&] { ArrayFile{path}; }, refused_with("cannot fit in memory"));
}

TEST(Npy, NamesTheFirstValueThatIsNotFinite) {
  const test::TemporaryFolder folder;
  write_npy(folder.path() / "a.npy", Array::of<float>({2, 2}, {1, 2, NAN, INFINITY}));
  EXPECT_THAT([&] { ArrayFile(folder.path() / "a.npy").read_finite(); },
              refused_with("NaN at index [1, 0]"));
}

TEST(ArrayHash, DependsOnNameTypeShapeAndContents) {
  const auto hash = [](const char* name, const Array& array) {
    return hash_arrays({{name, array}});
  };
  const std::string base = hash("a", Array::of<std::int32_t>({2}, {1, 2}));
  EXPECT_EQ(base, hash("a", Array::of<std::int32_t>({2}, {1, 2})));
  EXPECT_NE(base, hash("b", Array::of<std::int32_t>({2}, {1, 2})));
  EXPECT_NE(base, hash("a", Array::of<std::uint32_t>({2}, {1, 2})));
  EXPECT_NE(base, hash("a", Array::of<std::int32_t>({1, 2}, {1, 2})));
  EXPECT_NE(base, hash("a", Array::of<std::int32_t>({2}, {2, 1})));
}

TEST(Half, WideningThenRoundingKeepsEveryValue) {
  for (std::uint32_t pattern = 0; pattern <= 0xffff; ++pattern) {
    const auto bits = static_cast<std::uint16_t>(pattern);
    const float half = widen(Float16{bits});
    ASSERT_EQ(std::isnan(half), (bits & 0x7fff) > 0x7c00);
    ASSERT_TRUE(std::isnan(half) || to_float16(half).bits == bits) << bits;
    const float brain = widen(BFloat16{bits});
    ASSERT_TRUE(std::isnan(brain) || to_bfloat16(brain).bits == bits) << bits;
  }
}

TEST(Half, RoundsTiesToEven) {
  EXPECT_EQ(widen(to_float16(2049)), 2048);
  EXPECT_EQ(widen(to_float16(2051)), 2052);
  EXPECT_EQ(widen(to_float16(65520)), INFINITY);
  EXPECT_EQ(widen(to_bfloat16(257)), 256);
}

}  // namespace
}  // namespace reprise::harness
