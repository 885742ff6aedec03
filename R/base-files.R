#' Replace a file by these bytes, or leave it as it was
#' @param bytes Raw vector.
#' @param path String.
#' @noRd
write_whole <- function(bytes, path) {
  if (!rlang::is_string(path)) fail("{.arg fname} must be a file's path, not {describe(path)}.")
  force(bytes)
  # A link's target is replaced, not the link.
  target <- normalizePath(path, mustWork = FALSE)
  partial <- tempfile("costboost-partial-", dirname(target))
  on.exit(unlink(partial))
  failed <- function(condition) fail("Cannot write {.file {path}}: {conditionMessage(condition)}")
  tryCatch(
    {
      writeBin(bytes, partial)
      stopifnot("the disk is full" = file.size(partial) == length(bytes))
      if (file.exists(target)) Sys.chmod(partial, file.mode(target), use_umask = FALSE)
      file.rename(partial, target)
    },
    error = failed, warning = failed
  )
  invisible(TRUE)
}

#' @param document A document, as described in src/bind_file.cpp.
#' @noRd
json_text <- function(document) `Encoding<-`(rawToChar(document_write(document, TRUE)), "UTF-8")
