// What is shown, apart from how. All strings are plain text, which each writer escapes.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace reprise::harness::render {

enum class Tone { plain, good, bad, unsure };

struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
  bool is_code = false;  // A command or a digest. As a paragraph, it can be pasted.
};
using Cell = Paragraph;

struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct Row {
  std::vector<Cell> cells;  // The first names the row.
  std::vector<std::optional<Interval>> marks;
  std::vector<std::string> notes;
};

// A last column, in HTML alone, where each row's marks lie on one axis.
struct Plot {
  std::vector<std::string> legend;  // A name for each of a row's marks.
  bool logarithmic = true;
  std::string unit;
  std::optional<double> rule;  // A value that is drawn as a line through all rows.
};

struct Table {
  std::string caption;
  std::vector<std::string> columns;
  std::size_t text_columns = 1;  // The others hold numbers, and are set to the right.
  std::vector<Row> rows;
  std::optional<Plot> plot;
  bool long_notes =
      false;            // A terminal puts them after the table, and HTML folds all but the first.
  bool folded = false;  // Only the caption shows until it is opened.
  bool open_notes = false;  // HTML folds none of them, however long.
  bool may_stack = false;   // If it is too wide for a terminal, each row becomes a sentence.
};

struct Curve {
  struct Point {
    double x = 0;
    Interval y;
    std::string label;
  };
  std::string name;
  std::vector<Point> points;
  bool dots = true;
  bool line = true;
};

// A value at each point of a grid, shown as a colour.
struct HeatMap {
  std::string label;      // Of the colour scale.
  std::vector<double> x;  // Both rise, in steps that need not be equal.
  std::vector<double> y;
  std::vector<double> values;  // (y, x)
};

// HTML alone draws charts and pictures.
struct Chart {
  std::string title;
  std::string x_label;
  bool logarithmic_x = true;
  std::vector<Curve> curves;
  bool times = true;          // y is in seconds.
  bool whole_x = true;        // Only whole numbers get a tick.
  std::vector<double> rules;  // Values of x that are drawn as lines.
  std::string y_label;
  bool logarithmic_y = true;
  std::optional<HeatMap> map;  // In place of curves.
};

struct Picture {
  std::string caption;
  std::string png_base64;
};

struct Gallery {
  std::string caption;  // If it has one, it is folded.
  std::vector<std::variant<Chart, Picture>> figures;
};

// Claimed against measured figures, a row for each.
struct ClaimChart {
  struct Entry {
    std::string name;
    std::string figures;
    std::string description;  // For a tooltip and a screen reader.
    std::optional<Interval> claimed;
    std::optional<Interval> measured;
    std::optional<double> scaled;
    Tone tone = Tone::plain;
    Tone scaled_tone = Tone::plain;
    bool says_little = false;
  };
  struct Panel {
    std::string title;
    std::string unit;
    std::vector<Entry> entries;
    bool logarithmic = true;
  };
  std::string summary;
  std::vector<Panel> panels;
  std::string footnote;
  bool is_scaled = true;                // Its key explains the scaling by peaks.
  std::string unsure = "not testable";  // What that tone means.
};

using Block = std::variant<Paragraph, Table, Gallery, ClaimChart>;

struct Section {
  std::string title;
  std::vector<Block> blocks;
  bool graphic = false;  // It says nothing without its drawings.
};

struct Document {
  std::string title;
  std::vector<Section> sections;
  std::string generator;  // Named at the start of the HTML, by which such a file is known again.
};

std::string to_terminal(const Document& document, bool colour);
std::string to_markdown(const Document& document);
// One file that loads nothing and runs no script.
std::string to_html(const Document& document);

}  // namespace reprise::harness::render
