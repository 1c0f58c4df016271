// Reading and writing users' files. Every failure is an InputError that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::harness {

using Path = std::filesystem::path;

// Opens a regular file, in binary mode, and notes it as an input.
std::ifstream open_input(const Path& path);

std::string read_file(const Path& path, std::uintmax_t max_bytes);

// Enough of a regular file to tell its kind, or nothing. That does not make it an input.
std::string start_of(const Path& path);

inline constexpr std::size_t max_listed_files = 10000;

// Each place is a file, or a folder whose .json files are listed at any depth, with numbers in
// their names in numerical order. A folder without any is refused.
std::vector<Path> json_files_in(const std::vector<std::string>& places);

// Throws unless write_atomically(path, ...) can be expected to work. Changes nothing.
void require_writable(const Path& path);

// Afterwards the file is either as it was or holds all the parts, even if the process is killed.
// A symbolic link is followed; a device or a pipe is written in place.
void write_atomically(const Path& path, std::initializer_list<std::string_view> parts);

// The same for a file that `produce` writes in pieces. If that throws, the file is as it was.
using Append = std::function<void(std::string_view)>;
void stream_atomically(const Path& path, const std::function<void(const Append&)>& produce);

// Where a file system cannot hold a file without a name, a killed writer leaves one that starts so.
inline constexpr std::string_view draft_prefix = "reprise-draft-";

// Throws if anything that was sent to std::cout is lost, unless its reader has left.
void require_output_delivered();

// NAME.earlier, or NAME.earlier-2 and so on: the first that is free. No reader takes it for .json.
Path name_for_earlier(const Path& path);

// Makes the folder, with its parents, unless it exists.
void make_folder(const Path& path);

// Made in `parent`, and removed with all that it then holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace reprise::harness
