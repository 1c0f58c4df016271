// NumPy's archives: a zip file of .npy files.
#include <fmt/format.h>
#include <zip.h>

#include <memory>
#include <sstream>

#include "formats/archives/libraries.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

using Archive = std::shared_ptr<zip_t>;

zip_t* open_archive(const Path& path, int flags) {
  int code = 0;
  if (zip_t* archive = zip_open(path.c_str(), flags, &code)) return archive;
  throw InputError(code == ZIP_ER_NOZIP ? "it is no zip archive, or is cut off"
                                        : "libzip cannot open it");
}

// A compressed member can only be read forwards.
class Member {
 public:
  Member(Archive archive, zip_uint64_t index, std::int64_t size)
      : archive_(std::move(archive)), index_(index), size_(size) {}

  void read(std::int64_t offset, char* into, std::int64_t bytes) {
    if (!file_ || offset < position_) {
      file_.reset(zip_fopen_index(archive_.get(), index_, 0));
      position_ = 0;
      if (!file_) throw InputError(zip_strerror(archive_.get()));
    }
    for (std::string skipped; position_ < offset; read_on(skipped.data(), std::ssize(skipped)))
      skipped.resize(std::min<std::int64_t>(offset - position_, 1 << 20));
    read_on(into, bytes);
    if (position_ < size_) return;
    // Its checksum is tested only past its end.
    if (char none = 0; zip_fread(file_.get(), &none, 1) != 0)
      throw InputError("an array in it is damaged");
    close();
  }

  void close() { file_.reset(); }

 private:
  void read_on(char* into, std::int64_t bytes) {
    if (zip_fread(file_.get(), into, bytes) != bytes) throw InputError("an array in it is damaged");
    position_ += bytes;
  }

  Archive archive_;
  zip_uint64_t index_;
  std::int64_t size_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_{nullptr, zip_fclose};
  std::int64_t position_ = 0;
};

Variable open_member(const Archive& archive, const zip_stat_t& facts) {
  const auto size = static_cast<std::int64_t>(facts.size);
  const auto member = std::make_shared<Member>(archive, facts.index, size);
  std::string start(std::min<std::int64_t>(size, 2 * max_npy_header_bytes), '\0');
  member->read(0, start.data(), std::ssize(start));
  member->close();
  Variable variable{.name = facts.name, .digest = fmt::format("{} {}", facts.size, facts.crc)};
  variable.compressed_rows = facts.comp_method == ZIP_CM_STORE ? 0 : 1;
  if (variable.name.ends_with(".npy")) variable.name.resize(variable.name.size() - 4);
  try {
    if (!start.starts_with(npy_magic)) throw InputError("it is no .npy file");
    std::istringstream text(start);
    const NpyHeader header = read_npy_header(text.ignore(npy_magic.size()));
    const std::int64_t offset = text.tellg();
    const std::int64_t width = element_bytes(header.spec.dtype) * (header.long_double ? 2 : 1);
    if ((size - offset) / width != header.spec.count())
      throw InputError("it is cut off, or too long");
    variable.spec = header.spec;
    variable.is_column_major = header.storage.fortran_order;
    variable.read = [=](std::int64_t first, std::int64_t count) {
      return read_npy_elements(header, count, [&](char* into, std::int64_t bytes) {
        member->read(offset + first * width, into, bytes);
      });
    };
  } catch (const InputError& error) {
    variable.unreadable = error.what();
  }
  return variable;
}

}  // namespace

Variables open_npz(const Path& path) {
  const Archive archive(open_archive(path, ZIP_RDONLY), zip_discard);
  Variables variables;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t facts;
    if (zip_stat_index(archive.get(), index, 0, &facts) != 0)
      throw InputError(zip_strerror(archive.get()));
    variables.push_back(open_member(archive, facts));
  }
  return variables;
}

void write_npz(const Path& path, const std::string& name, const Array& array) {
  const std::string bytes = npy_of(array);
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(open_archive(path, ZIP_CREATE | ZIP_TRUNCATE),
                                                   zip_discard);
  zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
  if (zip_file_add(archive.get(), (name + ".npy").c_str(), source, 0) < 0) {
    zip_source_free(source);
  } else if (zip_set_file_compression(archive.get(), 0, ZIP_CM_STORE, 0) == 0 &&
             zip_close(archive.get()) == 0) {
    std::ignore = archive.release();  // Closing has freed it.
    return;
  }
  throw InputError(zip_strerror(archive.get()));
}

}  // namespace reprise::harness
