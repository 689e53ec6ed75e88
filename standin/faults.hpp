// Makes the stand-in misbehave on request.
#pragma once
#include <csignal>
#include <random>
#include <thread>

#include "output.hpp"

// strikes says whether the fault hits now. Marker files keep the count across processes.
inline bool strikes() {
  static long seen = 0;
  if (switches.number("fault_at") >= 0) return seen++ == switches.number("fault_at");
  long times = switches.number("fault_times");
  for (long i = 0; i < times; i++) {
    int fd = open((switches.folder + "/struck-" + std::to_string(i)).c_str(), O_CREAT | O_EXCL | O_WRONLY, 0644);
    if (fd >= 0) return close(fd), true;
  }
  return times == 0;
}

// targeted says whether a table has two or more dimensions, one of them named by fault_on. An empty fault_on means any table.
inline bool targeted(const Table& table) {
  if (switches.is("fault_on", "")) return true;
  for (const Source* s : table.dimensions)
    if (table.dimensions.size() > 1 && switches.lists("fault_on", s->entity->name + "." + s->name)) return true;
  return false;
}

inline void shuffle_rows(Output& out) {
  std::mt19937 random(out.counts.size());
  size_t width = out.dimensions.size();
  for (size_t i = out.counts.size(); i > 1; i--) {
    size_t j = random() % i;
    std::swap(out.counts[i - 1], out.counts[j]);
    if (j != i - 1) std::swap_ranges(&out.cells[(i - 1) * width], &out.cells[i * width], &out.cells[j * width]);
  }
}

inline void damage(Output& out, const std::string& fault) {
  size_t width = out.dimensions.size();
  auto complete = [&](size_t row) { return std::count(&out.cells[row * width], &out.cells[row * width] + width, 0) == 0; };
  auto erase = [&](size_t row) {
    out.counts.erase(out.counts.begin() + row);
    out.cells.erase(out.cells.begin() + row * width, out.cells.begin() + (row + 1) * width);
  };
  if (fault == "suppress")
    for (size_t row = out.counts.size(); row--;)
      if (out.counts[row] < 3) erase(row);
  if (fault == "perturb")
    for (int64_t& count : out.counts) count = (count + 2) / 3 * 3;

  size_t victim = out.counts.size() / 2;
  while (victim < out.counts.size() && !complete(victim)) victim++;
  if (victim >= out.counts.size()) return;
  std::vector<uint32_t> cell(&out.cells[victim * width], &out.cells[victim * width] + width);
  auto replace = [&](size_t d, Category with) {
    out.cells[victim * width + d] = out.dimensions[d].categories.size();
    out.dimensions[d].categories.push_back(with);
  };
  if (fault == "drop") erase(victim);
  if (fault == "double") out.cells.insert(out.cells.end(), cell.begin(), cell.end()), out.counts.push_back(1);
  if (fault == "count2") out.counts[victim] = 2;
  if (fault == "unknown_mask") replace(width - 1, {{NO_VALUE, 0, ""}, 0, 7, "__odd__"});
  if (fault == "null_id") replace(0, {{NO_VALUE, 0, ""}, 0, 0, ""});
  if (fault == "stray_id") replace(0, categorise({ORDINARY, 1e9, ""}, INTEGER, nullptr));
  if (fault == "wrong_value") replace(width - 1, categorise({ORDINARY, 777, "777"}, INTEGER, nullptr));
}

inline void apply_faults(Output& out, const Table& table) {
  const std::string& fault = switches["fault"];
  if (!fault.empty() && out.kind == Table::FREQ && targeted(table) && strikes()) {
    if (fault == "crash") raise(SIGSEGV);
    if (fault == "abort") std::terminate();
    if (fault == "exit") _exit(0);
    if (fault == "exception") throw std::runtime_error("injected run-time exception");
    while (fault == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
    damage(out, fault);
  }
  if (switches.is("weight", "applied"))
    for (int64_t& count : out.counts) count *= 20;
  if (switches.is("shuffle", "1")) shuffle_rows(out);
}

inline void leak_and_chatter() {
  static std::deque<std::string> leaked;
  const size_t bytes = size_t(switches.number("leak_mb")) << 20;
  if (bytes) leaked.emplace_back(bytes, 1);
  if (switches.is("noise", "1")) {
    // Whole, because printf would write to Windows' unbuffered stderr a byte at a time.
    const std::string zeros = std::string(100000, '0') + "\n";
    for (FILE* stream : {stdout, stderr}) {
      const std::string text = (stream == stdout ? "{\"noise\": true}\n" : "noise") + zeros;
      fwrite(text.data(), 1, text.size(), stream);
      fflush(stream);
    }
  }
}
