# Rscript dump.R PACKAGE: for each path on standard input, writes what the package reads to <path>.txt,
# as CSV rows of column, part and text, and answers with one line, which is empty unless it failed.
package <- commandArgs(trailingOnly = TRUE)

show <- function(name, part, values) {
  text <- if (is.numeric(values)) ifelse(is.na(values), "", sprintf("%.17g", values)) else values
  text <- gsub('"', '""', ifelse(is.na(text), "", text), useBytes = TRUE)
  writeLines(sprintf('%s,%s,"%s"', name, part, text), output, useBytes = TRUE)
}

unpadded <- function(values) sub(" +$", "", values, useBytes = TRUE)

show_column <- function(name, values, label) {
  show(name, "label", if (is.null(label)) "" else label)
  show(name, if (is.numeric(values)) "number" else "text", as.vector(values))
}

dump_haven <- function(path) {
  frame <- haven::read_xpt(path)
  for (name in names(frame)) {
    show_column(name, frame[[name]], attr(frame[[name]], "label"))
    if (is.numeric(frame[[name]])) show(name, "letter", haven::na_tag(frame[[name]]))
  }
}

dump_xport <- function(path) {
  frame <- foreign::read.xport(path)
  labels <- foreign::lookup.xport(path)[[1]]$label
  for (i in seq_along(frame)) show_column(names(frame)[i], frame[[i]], labels[i])
}

dump_spss <- function(path) {
  read <- function(...) suppressWarnings(foreign::read.spss(path, use.value.labels = FALSE, reencode = FALSE, ...))
  frame <- read(use.missings = FALSE)
  valid <- read(use.missings = TRUE)
  for (name in names(frame)) {
    show_column(name, frame[[name]], attr(frame, "variable.labels")[[name]])
    show(name, "missing", ifelse(is.na(valid[[name]]), "yes", ""))
    labels <- attr(frame[[name]], "value.labels")
    place <- match(unpadded(frame[[name]]), unpadded(labels), length(labels) + 1)
    show(name, "value_label", c(names(labels), "")[place])
  }
}

input <- file("stdin", "r")
while (length(path <- readLines(input, 1))) {
  output <- file(paste0(path, ".txt"), "w")
  dump <- if (package == "haven") dump_haven else if (endsWith(path, ".xpt")) dump_xport else dump_spss
  failure <- tryCatch({ dump(path); "" }, error = conditionMessage)
  close(output)
  writeLines(gsub("\n", " ", failure))
  flush(stdout())
}
