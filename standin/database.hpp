// The data behind the stand-in: a classic database with a .dicx dictionary.
#pragma once
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <deque>
#include <map>
#include <optional>
#include <set>

#include "files.hpp"
#include "xml.hpp"

enum Type { INTEGER = 1, REAL = 2, STRING = 3 };
enum State : char { ORDINARY, TOTAL, NOT_APPLICABLE, MISSING, NO_VALUE };

// Numbers in a classic database have at most 32 bits or are doubles, so a double holds them all.
struct Value {
  State state = ORDINARY;
  double number = 0;
  std::string text;
};

class MappedFile {
 public:
  const unsigned char* bytes = nullptr;
  size_t size = 0;
  bool present = false;

  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  ~MappedFile() {
    if (size) unmap_file(bytes, size);
  }
  void open(const std::string& path) {
    int fd = ::open(path.c_str(), O_RDONLY);
    if (fd < 0) return;
    struct stat info;
    fstat(fd, &info);
    present = true;
    if ((size = info.st_size)) bytes = (unsigned char*)map_file(fd, size);
    close(fd);
  }
  template <class T>
  T at(size_t index) const {
    T value{};
    if ((index + 1) * sizeof(T) <= size) memcpy(&value, bytes + index * sizeof(T), sizeof(T));
    return value;
  }
};

struct Variable {
  std::string name, alias, label, storage;
  Type type = INTEGER;
  size_t width = 0;
  int decimals = 0;
  double scale = 1;
  bool is_signed = false;
  std::optional<double> missing, not_applicable;
  std::map<std::string, std::string> labels;
  MappedFile file;

  std::string raw_text(size_t row) const { return std::string((const char*)file.bytes + row * width, width); }

  Value read(size_t row) const {
    if (type == STRING) return {ORDINARY, 0, from_windows_1252(raw_text(row))};
    if (storage == "CHR" && trim_right(raw_text(row)).empty()) return {MISSING, 0, ""};
    double code = stored(row);
    if (not_applicable == code) return {NOT_APPLICABLE, code, ""};
    if (missing == code) return {MISSING, code, ""};
    return {ORDINARY, code / scale, ""};
  }

  // Nobody has published how a numeric code is spelled. Digits stored as text keep the width of their
  // field. A binary field has no width in digits, so its codes are padded with zeros to the longest.
  std::string as_code(size_t row, size_t rows) const {
    if (storage == "CHR") return from_windows_1252(raw_text(row));
    for (size_t r = longest ? rows : 0; r < rows; r++) longest = std::max(longest, std::to_string(int64_t(stored(r))).size());
    std::string digits = std::to_string(int64_t(stored(row)));
    return std::string(longest - digits.size(), '0') + digits;
  }

 private:
  mutable size_t longest = 0;

  double stored(size_t row) const {
    if (packed) {
      uint64_t bit = row * width;
      uint64_t pair = uint64_t(word(bit / 32)) << 32 | word(bit / 32 + 1);
      return pair << bit % 32 >> (64 - width);
    }
    if (storage == "INT") return is_signed ? double(file.at<int16_t>(row)) : file.at<uint16_t>(row);
    if (storage == "LNG") return is_signed ? double(file.at<int32_t>(row)) : file.at<uint32_t>(row);
    if (storage == "DBL") return file.at<double>(row);
    return std::stod(raw_text(row));
  }
  uint32_t word(size_t i) const { return big_endian ? __builtin_bswap32(file.at<uint32_t>(i)) : file.at<uint32_t>(i); }

  bool packed = false, big_endian = false;
  friend class Database;
};

struct Entity {
  std::string name, alias, label, code_variable, label_variable;
  bool selectable = false;
  int depth = 0, place = 0;  // place in depth-first order
  const Entity* parent = nullptr;
  std::vector<const Entity*> children;
  size_t rows = 1;
  MappedFile pointers;
  std::deque<Variable> variables;

  // first_child is the first of this entity's rows that belongs to a row of its parent.
  size_t first_child(size_t parent_row) const { return pointers.at<uint32_t>(parent_row); }
  size_t parent_row(size_t row) const {
    auto offsets = (const uint32_t*)pointers.bytes;
    return std::upper_bound(offsets, offsets + parent->rows + 1, row) - offsets - 1;
  }
  bool within(const Entity* other) const { return this == other || (parent && parent->within(other)); }
  bool is_record() const { return parent && !selectable; }
  const Entity* common_ancestor(const Entity* other) const {
    return other->within(this) ? this : parent->common_ancestor(other);
  }
  bool has_records(size_t row) const {
    for (const Entity* child : children)
      for (size_t below = child->first_child(row); below < child->first_child(row + 1); below++)
        if (child->is_record() || child->has_records(below)) return true;
    return false;
  }
  size_t row_of(const Entity* ancestor, size_t row) const {
    return this == ancestor ? row : parent->row_of(ancestor, parent_row(row));
  }
  size_t first_under(const Entity* ancestor, size_t ancestor_row) const {
    return this == ancestor ? ancestor_row : first_child(parent->first_under(ancestor, ancestor_row));
  }
  const Variable* variable(const std::string& wanted) const {
    for (const Variable& v : variables)
      if (upper(v.name) == upper(wanted)) return &v;
    return nullptr;
  }
  std::string compound_code(size_t row) const {
    if (!parent) return "";
    const Variable* code = variable(code_variable);
    return parent->compound_code(parent_row(row)) + (code ? code->as_code(row, rows) : "");
  }
};

struct Selection {
  const Entity* entity = nullptr;  // none for the whole database
  std::string code;
};

class Database {
 public:
  std::deque<Entity> entities;    // depth first
  std::set<std::string> defined;  // what earlier programs on this handle defined
  Selection last_selection;

  // A stand-in .rxdb is one line: "stand-in <path of a .dicx>".
  explicit Database(std::string path) {
    check_path(path);
    std::string content = read_file(path);
    behind_rxdb = content.rfind("stand-in ", 0) == 0;
    if (behind_rxdb) {
      std::string target = trim_right(content.substr(9));
      path = is_absolute(target) ? target : folder_of(path) + "/" + target;
      content = read_file(path);
    }
    folder = folder_of(path);
    Element xml = parse_xml(content);
    const Element& root = xml.child("redDictionary_XML").child("root");
    if (root.tag.empty()) throw std::runtime_error("not a dictionary");
    add_entity(root, nullptr);
  }

  // listed gives the entities in the order in which the API lists them.
  std::vector<const Entity*> listed() const {
    std::vector<const Entity*> list;
    for (const Entity& e : entities) list.push_back(&e);
    auto shallower = [](const Entity* a, const Entity* b) { return a->depth < b->depth; };
    if (switches.is("order", "breadth")) std::stable_sort(list.begin(), list.end(), shallower);
    if (switches.is("order", "upside_down")) std::reverse(list.begin() + 1, list.end());
    return list;
  }

  bool listed_before(const Entity* a, const Entity* b) const {
    const std::vector<const Entity*> list = listed();
    return std::find(list.begin(), list.end(), a) < std::find(list.begin(), list.end(), b);
  }

  std::optional<size_t> find_area(const Entity* entity, const std::string& code) {
    auto& index = areas[entity];
    if (index.empty())
      for (size_t row = 0; row < entity->rows; row++) index.emplace(entity->compound_code(row), row);
    auto found = index.find(code);
    if (found == index.end()) return std::nullopt;
    return found->second;
  }

 private:
  HandleLock lock;
  std::string folder;
  bool behind_rxdb = false;
  std::map<const Entity*, std::map<std::string, size_t>> areas;

  std::string file_of(const Element& xml) const { return locate(folder, xml["filename"], behind_rxdb); }

  static std::string label_of(const Element& xml) {
    return switches.is("labels", "latin1") ? to_latin1(xml["label"]) : xml["label"];
  }

  void add_entity(const Element& xml, Entity* parent) {
    Entity& e = entities.emplace_back();
    e.name = xml["name"];
    e.alias = xml["alias"];
    e.label = label_of(xml);
    e.code_variable = xml["refCode"];
    e.label_variable = xml["refLabel"];
    e.place = entities.size();
    e.selectable = xml["selectable"] == "true";
    e.parent = parent;
    if (parent) {
      parent->children.push_back(&e);
      e.depth = parent->depth + 1;
      e.pointers.open(file_of(xml));
      if (e.pointers.size != 4 * (parent->rows + 1)) throw std::runtime_error("bad pointers");
      e.rows = e.first_child(parent->rows);
    }
    for (const Element& child : xml.children) {
      if (child.tag == "variable") fill_variable(e.variables.emplace_back(), child);
      if (child.tag == "entity") add_entity(child, &e);
    }
  }

  void fill_variable(Variable& v, const Element& xml) {
    v.name = xml["name"];
    v.alias = xml["alias"];
    v.label = label_of(xml);
    v.decimals = atoi(xml["decimals"].c_str());
    v.type = xml["varType"] == "STRING" ? STRING : xml["varType"] == "REAL" ? REAL : INTEGER;
    v.storage = xml.child("varDicChoice")["datasetType"];
    v.width = atoi(xml.child("varDicChoice")["datasetSize"].c_str());
    v.big_endian = v.storage == "BIN";
    v.packed = v.big_endian || v.storage == "PCK";
    if (v.type == REAL && v.storage != "DBL") v.scale = std::pow(10, v.decimals);
    if (!xml["missing"].empty()) v.missing = std::stod(xml["missing"]);
    if (!xml["notappl"].empty()) v.not_applicable = std::stod(xml["notappl"]);
    if (v.missing == 0.0 && v.not_applicable == 0.0) v.missing = v.not_applicable = std::nullopt;
    v.is_signed = v.missing.value_or(0) < 0 || v.not_applicable.value_or(0) < 0 ||
                  atof(xml.child("range")["rangeMin"].c_str()) < 0;
    for (const Element& item : xml.child("valueLabels").children) v.labels.emplace(item["value"], label_of(item));
    v.file.open(file_of(xml));
  }
};
