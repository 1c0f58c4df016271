#include "tools/cost/lowering/unit.hpp"

#include <algorithm>
#include <memory>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/files.hpp"
#include "tools/cost/lowering/lowering.hpp"
#include "tools/cost/lowering/stand_in_headers.hpp"

namespace reprise::harness::cost_tool {
namespace {

const std::string stand_in_folder = "/reprise-stand-ins/";

// The prelude has all that is taken from these.
constexpr std::array covered_headers{"cuda.h",
                                     "cuda_runtime.h",
                                     "cuda_runtime_api.h",
                                     "device_launch_parameters.h",
                                     "vector_types.h",
                                     "driver_types.h",
                                     "device_functions.h",
                                     "vector_functions.h",
                                     "cuda_bf16.h",
                                     "math_functions.h",
                                     "device_atomic_functions.h",
                                     "cuda_profiler_api.h",
                                     "cooperative_groups/reduce.h"};

struct Position {
  CXFile file = nullptr;
  unsigned offset = 0;
};

Position position_of(CXSourceLocation location) {
  Position position;
  clang_getExpansionLocation(location, &position.file, nullptr, nullptr, &position.offset);
  return position;
}

struct CompileError {
  Position position;
  kernel_cost::Site site;
  std::string text;
};

bool is_kernel(Cursor cursor) {
  return has_child(cursor, CXCursor_CUDAGlobalAttr) && has_child(cursor, CXCursor_CompoundStmt);
}

std::string scope_of(Cursor cursor) {
  std::string scope;
  for (Cursor outer = clang_getCursorSemanticParent(cursor); clang_isDeclaration(outer.kind) != 0;
       outer = clang_getCursorSemanticParent(outer)) {
    if (outer.kind == CXCursor_Namespace && !name_of(outer).empty())
      scope.insert(0, name_of(outer) + "::");
  }
  return scope;
}

// With a template's arguments. A lambda's place is left out, as any edit above it moves that.
std::string full_name(Cursor kernel) {
  const std::unique_ptr<void, void (*)(void*)> policy(clang_getCursorPrintingPolicy(kernel),
                                                      clang_PrintingPolicy_dispose);
  clang_PrintingPolicy_setProperty(policy.get(), CXPrintingPolicy_TerseOutput, 1);
  clang_PrintingPolicy_setProperty(policy.get(), CXPrintingPolicy_AnonymousTagLocations, 0);
  clang_PrintingPolicy_setProperty(policy.get(), CXPrintingPolicy_SuppressUnwrittenScope, 1);
  const std::string text = text_of(clang_getCursorPrettyPrinted(kernel, policy.get()));
  const std::size_t first = text.find(name_of(kernel) + "<");
  if (kernel.kind != CXCursor_FunctionDecl || is_null(clang_getSpecializedCursorTemplate(kernel)) ||
      first == std::string::npos)
    return scope_of(kernel) + name_of(kernel);
  std::size_t end = first + name_of(kernel).size();
  for (int depth = 0; end < text.size() && (depth += (text[end] == '<') - (text[end] == '>')) > 0;)
    ++end;
  return scope_of(kernel) + text.substr(first, end + 1 - first);
}

class Unit {
 public:
  explicit Unit(const SourceRequest& request) {
    std::map<std::string, std::string> files;
    for (const char* name : covered_headers) files[stand_in_folder + name] = "";
    for (const auto& [name, text] : stand_in_headers()) files[stand_in_folder + name] = text;
    std::string& source = files[request.file] = read_file(request.file, max_source_bytes);
    for (const std::string& kernel : request.instances)
      source +=
          "\nconst auto reprise_instance_" + std::to_string(source.size()) + " = &" + kernel + ";";
    std::vector<CXUnsavedFile> unsaved;
    unsaved.reserve(files.size());
    for (const auto& [name, text] : files)
      unsaved.push_back({name.c_str(), text.data(), text.size()});

    // No toolkit is read, so that every machine finds the same bounds.
    std::vector<std::string> words{"-xcuda",
                                   "--cuda-device-only",
                                   "--cuda-gpu-arch=sm_90",
                                   "-nocudainc",
                                   "-nocudalib",
                                   "--cuda-path=" + stand_in_folder,
                                   "-std=c++20",
                                   "-w",
                                   "-ferror-limit=0",
                                   "-Wno-c++11-narrowing",
                                   "-Wno-register",
                                   "-fno-spell-checking",
                                   "-I" + stand_in_folder,
                                   "-include" + stand_in_folder + "prelude.h"};
    for (const std::string& folder : request.includes) words.push_back("-I" + folder);
    for (const std::string& macro : request.defines) words.push_back("-D" + macro);
    std::vector<const char*> arguments(words.size());
    std::ranges::transform(words, arguments.begin(), &std::string::c_str);
    unit_.reset(clang_parseTranslationUnit(
        index_.get(), request.file.c_str(), arguments.data(), static_cast<int>(arguments.size()),
        unsaved.data(), static_cast<unsigned>(unsaved.size()), CXTranslationUnit_KeepGoing));
    if (!unit_) throw InputError(request.file + ": the compiler cannot parse it");
    collect_errors();
  }

  std::vector<std::string> users_files() const {
    std::vector<CXFile> files;
    const auto note = [](CXFile file, CXSourceLocation* /*stack*/, unsigned /*depth*/,
                         CXClientData all) {
      static_cast<std::vector<CXFile>*>(all)->push_back(file);
    };
    clang_getInclusions(unit_.get(), note, &files);
    std::vector<std::string> names;
    for (CXFile file : files) {
      std::string name = text_of(clang_getFileName(file));
      if (!name.starts_with(stand_in_folder) &&
          clang_Location_isInSystemHeader(clang_getLocationForOffset(unit_.get(), file, 0)) == 0)
        names.push_back(std::move(name));
    }
    return names;
  }

  LoweredSource lower() const {
    LoweredSource source;
    for (const CompileError& error : errors_)
      source.errors.push_back(error.site.text() + ": " + error.text);
    source.files = users_files();
    Cursors kernels;
    CursorSet seen;
    walk(clang_getTranslationUnitCursor(unit_.get()), [&](Cursor cursor, Cursor) {
      if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_FunctionTemplate)
        return cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec;
      if (!is_in_library(cursor) && is_kernel(cursor) && seen.insert(cursor).second)
        kernels.push_back(cursor);
      return false;
    });
    std::erase_if(kernels, [&](Cursor pattern) {
      return pattern.kind == CXCursor_FunctionTemplate &&
             std::ranges::any_of(seen, [&](Cursor other) {
               return other.kind == CXCursor_FunctionDecl &&
                      full_name(other).starts_with(full_name(pattern) + "<");
             });
    });
    std::ranges::stable_sort(kernels, {}, [](Cursor kernel) { return site_of(kernel); });
    std::map<std::string, int> uses;
    for (const Cursor kernel : kernels) {
      std::string name = full_name(kernel);
      if (const int use = ++uses[name]; use > 1) name += " #" + std::to_string(use);
      source.kernels.push_back(lower(kernel, name));
    }
    return source;
  }

 private:
  void collect_errors() {
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit_.get()); ++i) {
      const std::unique_ptr<void, void (*)(void*)> diagnostic(clang_getDiagnostic(unit_.get(), i),
                                                              clang_disposeDiagnostic);
      if (clang_getDiagnosticSeverity(diagnostic.get()) < CXDiagnostic_Error) continue;
      const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic.get());
      errors_.push_back({position_of(location), site_of(location),
                         text_of(clang_getDiagnosticSpelling(diagnostic.get()))});
    }
  }

  // The compiler drops what it cannot compile, which would lower the bound.
  void require_compiled(Cursor declaration) const {
    const CXSourceRange extent = clang_getCursorExtent(declaration);
    const Position first = position_of(clang_getRangeStart(extent));
    const Position last = position_of(clang_getRangeEnd(extent));
    for (const auto& [position, site, text] : errors_) {
      if (clang_File_isEqual(position.file, first.file) != 0 && position.offset >= first.offset &&
          position.offset <= last.offset)
        throw Refusal{"error: " + text,
                      is_in_library(declaration) ? std::nullopt : std::optional(site)};
    }
    if (clang_isInvalidDeclaration(declaration) != 0)
      throw Refusal{name_of(declaration) + " does not compile"};
  }

  LoweredKernel lower(Cursor kernel, const std::string& name) const {
    LoweredKernel lowered{{.name = name, .sites = {site_of(kernel)}}};
    try {
      if (kernel.kind == CXCursor_FunctionTemplate) {
        require_compiled(kernel);
        throw Refusal{"nothing here instantiates this template: try --kernel '" + name + "<...>'"};
      }
      lowered.kernel =
          Lowering(kernel, [&](Cursor declaration) { require_compiled(declaration); }).lower();
      lowered.kernel.name = name;
    } catch (const Refusal& refusal) {
      lowered.refusal = refusal.site.value_or(site_of(kernel)).text() + ": " + refusal.what;
    }
    return lowered;
  }

  // With only local declarations, the unit's children include the instances of templates.
  std::unique_ptr<void, void (*)(void*)> index_{clang_createIndex(1, 0), clang_disposeIndex};
  std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_{
      nullptr, clang_disposeTranslationUnit};
  std::vector<CompileError> errors_;
};

}  // namespace

LoweredSource lower_unit(const SourceRequest& request) {
  return Unit(request).lower();
}

}  // namespace reprise::harness::cost_tool
