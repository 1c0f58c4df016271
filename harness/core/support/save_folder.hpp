// A folder of saved files, which holds those of one run at a time.
#pragma once

#include <set>

#include "harness/core/support/descriptor.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

// A run writes into draft(). What else the user keeps in the folder is never touched.
class SaveFolder {
 public:
  // Throws InputError if it cannot be written, another run is saving there, or an input would be
  // replaced: one that was saved there, or lies in one of the `subfolders` that are for saves.
  SaveFolder(const Path& folder, const std::vector<std::string>& subfolders);

  static Path draft_in(const Path& folder) { return folder / "reprise-draft"; }
  Path draft() const { return draft_in(folder_); }

  // Removes the draft that an earlier run left.
  void begin() const;
  // The draft takes the place of all that was saved before.
  void accept() const;
  // For a run that failed or was cut short: the draft stays where it is, unless it would replace
  // nothing. Returns whether it stays.
  bool hold_back() const;

 private:
  using Names = std::set<Path>;  // Relative to the folder.

  Names saved() const;
  Names drafted() const;
  void list(const Names& names) const;
  void set_aside_unlisted(const Names& names) const;

  Path folder_;
  std::vector<std::string> subfolders_;
  Descriptor lock_;
};

}  // namespace reprise::harness
