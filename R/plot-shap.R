#' Plot SHAP values
#'
#' The summary has a row of points for each feature, coloured by its value. The dependence plot has a panel for
#' each feature, with its SHAP values against its values; missing values are crosses at the right edge. In both, a
#' factor's levels have a colour each, and the commonest are named.
#'
#' @param data Matrix or data frame of the rows to explain.
#' @param shap_contrib Their SHAP values from `predict(predcontrib = TRUE)`, or `NULL` to compute them.
#' @param features Character vector of names, or integer vector of positions; `NULL` takes the `top_n`.
#' @param top_n Whole number: how many features to show, by their gain in `model`, or else by mean absolute value.
#' @param model A booster, or `NULL` if `shap_contrib` is given.
#' @param trees Integer vector of the trees that rank the features, or `NULL`.
#' @param target_class Whole number, counted from 0: the class to explain. `NULL` sums absolute values over classes.
#' @param approxcontrib Flag, as in [predict.costboost_booster()].
#' @param subsample Number: the share of rows to show, evenly spread. By default up to 20,000 rows.
#' @param n_col Whole number: panels side by side.
#' @param ylab String.
#' @param plot_NA,plot_loess Flags: show missing values, and a line through the means of 20 bins?
#' @param plot Flag: draw the plot?
#' @param ... xgboost's settings of base graphics, which are not used.
#' @return The summary functions return a ggplot. `xgb.plot.shap()` draws its plot, and returns invisibly a list
#'   of the `data` and `shap_contrib` shown and the `plot`.
#' @examples
#' booster <- xgboost(passengers[1:6], passengers$survived == 1, nrounds = 20, max_depth = 3)
#' xgb.ggplot.shap.summary(passengers, model = booster)
#' xgb.plot.shap(passengers, model = booster, features = c("age", "class"), n_col = 2)
#' @export
xgb.ggplot.shap.summary <- function(data, shap_contrib = NULL, features = NULL, top_n = 10, model = NULL,
                                    trees = NULL, target_class = NULL, approxcontrib = FALSE, subsample = NULL) {
  points <- shap_points(data, shap_contrib, features, top_n, model, trees, target_class, approxcontrib, subsample)
  long <- points$long
  # Ranks keep one outlier from washing out the colours.
  long$level <- stats::ave(long$value, long$feature, FUN = function(value) {
    ranks <- rank(value, "keep")
    (ranks - min(ranks, Inf, na.rm = TRUE)) / max(1, diff(range(ranks, 1, na.rm = TRUE)))
  })
  named <- !is.na(long$name)
  jitter <- ggplot2::position_jitter(0, 0.22, seed = 1L)
  labels <- level_labels(long)
  ggplot2::ggplot(long, ggplot2::aes(.data$shap, .data$feature, colour = .data$level)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey55") +
    ggplot2::geom_point(data = long[!named, ], position = jitter, size = 0.9, alpha = 0.6) +
    ggplot2::geom_point(data = long[named, ], colour = long$colour[named], position = jitter, size = 0.9, alpha = 0.6) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$name), labels,
      colour = labels$colour, nudge_y = 0.44, size = 3, check_overlap = TRUE
    ) +
    ggplot2::scale_y_discrete(limits = rev(levels(long$feature))) +
    ggplot2::scale_colour_viridis_c("Feature value", breaks = 0:1, labels = c("low", "high"), limits = 0:1, end = 0.9) +
    ggplot2::labs(
      title = "What moves the predictions", x = paste("SHAP value: change in the", points$margin), y = NULL,
      caption = if (anyNA(long$level)) "Grey: missing"
    ) +
    plot_theme()
}

#' @rdname xgb.ggplot.shap.summary
#' @export
xgb.plot.shap.summary <- xgb.ggplot.shap.summary

#' @rdname xgb.ggplot.shap.summary
#' @export
xgb.plot.shap <- function(data, shap_contrib = NULL, features = NULL, top_n = 1, model = NULL, trees = NULL,
                          target_class = NULL, approxcontrib = FALSE, subsample = NULL, n_col = 1, ...,
                          ylab = "SHAP", plot_NA = TRUE, plot_loess = TRUE, plot = TRUE) {
  points <- shap_points(data, shap_contrib, features, top_n, model, trees, target_class, approxcontrib, subsample)
  long <- points$long
  absent <- is.na(long$value)
  distinct <- stats::ave(long$value, long$feature, FUN = function(value) length(unique(value)))
  smooth <- long[is.finite(long$value) & distinct > 10 & !long$categorical & check_flag(plot_loess, "plot_loess"), ]
  lines <- do.call(rbind, lapply(split(smooth, smooth$feature, drop = TRUE), function(part) {
    bin <- findInterval(part$value, stats::quantile(part$value, 1:19 / 20))
    data.frame(feature = part$feature[1L], value = tapply(part$value, bin, mean), shap = tapply(part$shap, bin, mean))
  }))
  crosses <- ggplot2::geom_point(ggplot2::aes(x = Inf), long[absent, ], shape = 4L, colour = "grey35")
  labels <- level_labels(long)
  picture <- ggplot2::ggplot(long[!absent, ], ggplot2::aes(.data$value, .data$shap)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey55") +
    ggplot2::geom_point(colour = long$colour[!absent], size = 0.9, alpha = 0.4) +
    ggplot2::geom_text(
      ggplot2::aes(y = .data$top, label = .data$name), labels,
      colour = labels$colour, hjust = "inward", vjust = -0.7, size = 3, check_overlap = TRUE
    ) +
    list(if (!is.null(lines)) ggplot2::geom_line(data = lines, colour = plot_colours[["second"]], linewidth = 0.8)) +
    list(
      if (check_flag(plot_NA, "plot_NA") && any(absent)) list(crosses, ggplot2::labs(caption = "Crosses: missing"))
    ) +
    ggplot2::facet_wrap("feature", ncol = check_count(n_col, "n_col"), scales = "free_x") +
    ggplot2::coord_cartesian(clip = "off") +
    ggplot2::labs(
      title = paste("How each feature moves the", points$margin), y = ylab,
      x = paste0("Feature value", if (any(long$categorical)) "; a factor's levels count from 0")
    ) +
    plot_theme()
  if (check_flag(plot, "plot")) print(picture)
  invisible(list(data = points$data, shap_contrib = points$shap, plot = picture))
}

#' The matrices `data` and `shap` of the chosen rows and features, both in `long` form, and the `margin` in words
#' @inheritParams xgb.ggplot.shap.summary
#' @noRd
shap_points <- function(data, shap_contrib, features, top_n, model, trees, target_class, approxcontrib, subsample) {
  if (is.null(shap_contrib) || !is.null(model)) model <- check_booster(model)
  share <- check_number(subsample %||% min(1, 20000 / NROW(data)), "subsample", 0, 1, above = TRUE)
  rows <- round(seq(1, nrow(data), length.out = ceiling(share * nrow(data))))
  if (!is.null(shap_contrib) && !identical(nrow(shap_contrib), nrow(data))) {
    fail("{.arg shap_contrib} must be the SHAP values of the {nrow(data)} rows of {.arg data}.")
  }
  shown <- data[rows, , drop = FALSE]
  # Base margins move only the intercept, which is not shown.
  if (!is.null(model)) model$schema$needs_margin <- NULL
  shap <- shap_contrib %||% predict.costboost_booster(model, shown, predcontrib = TRUE, approxcontrib = approxcontrib)
  shap <- one_class(shap, target_class)[if (is.null(shap_contrib)) TRUE else rows, , drop = FALSE]
  inputs <- if (is.null(model)) {
    as_features(shown, "data", keep = colnames(shap))
  } else {
    new_features(shown, model$schema, NA)
  }
  names <- utils::head(colnames(shap), -1L) %||% inputs$names %||% paste0("f", seq_len(ncol(shap) - 1L) - 1L)
  by_size <- names[order(-colSums(abs(shap))[seq_along(names)])]
  ranked <- if (is.null(model)) by_size else xgb.importance(model, names, trees)$Feature
  chosen <- locate(features %||% utils::head(ranked, check_count(top_n, "top_n")), length(names), "features", names)
  columns <- if (is.null(inputs$names)) chosen else locate(names[chosen], length(names), "data", inputs$names)
  values <- feature_matrix(subset_features(inputs, seq_along(rows), columns))
  shap <- shap[, chosen, drop = FALSE]
  long <- data.frame(
    feature = factor(rep(names[chosen], each = length(rows)), unique(names[chosen])), value = as.vector(values),
    shap = as.vector(shap), categorical = rep(is_categorical(inputs$kinds[columns]), each = length(rows))
  )
  long$name <- unlist(lapply(seq_along(columns), function(j) {
    levels <- if (is.list(inputs$values)) levels(inputs$values[[inputs$positions[columns[j]]]])
    as.character(levels[values[, j] + 1] %||% values[, j])
  }))
  long$name[!long$categorical] <- NA
  palette <- grDevices::hcl(15 + 137.5 * long$value, 75, 52)
  long$colour <- ifelse(is.na(long$name), plot_colours[["main"]], palette)
  list(data = values, shap = shap, long = long, margin = margin_words(model, target_class))
}

#' What a model's margin is, with the outcome's name where it has one
#' @inheritParams xgb.ggplot.shap.summary
#' @noRd
margin_words <- function(model, target_class) {
  levels <- model$label_levels
  if (length(levels) == 2L && identical(model$model$objective, "binary:logistic")) {
    sprintf("log-odds of \"%s\"", levels[2L])
  } else if (length(levels) > 0L && !is.null(target_class)) {
    sprintf("margin of \"%s\"", levels[target_class + 1L])
  } else {
    "margin"
  }
}

#' The commonest levels of each factor, with the mean and the `top` of their SHAP values
#' @param long Data frame from `shap_points()`.
#' @noRd
level_labels <- function(long) {
  long <- long[!is.na(long$name), ]
  level <- paste(as.integer(long$feature), long$value)
  long$top <- stats::ave(long$shap, level, FUN = max)
  long$shap <- stats::ave(long$shap, level)
  size <- stats::ave(long$shap, level, FUN = length)
  labels <- long[!duplicated(level), ][order(-size[!duplicated(level)]), ]
  labels[data.table::rowid(labels$feature) <= 8L, ]
}

#' A matrix of SHAP values from an array with several classes
#' @param shap Matrix or array.
#' @inheritParams xgb.ggplot.shap.summary
#' @noRd
one_class <- function(shap, target_class) {
  if (length(dim(shap)) == 2L) {
    return(shap)
  }
  if (is.null(target_class)) {
    return(colSums(aperm(abs(shap), c(2L, 1L, 3L))))
  }
  class <- check_count(target_class, "target_class", 0, ncol(shap) - 1L)
  matrix(shap[, class + 1L, ], nrow(shap), dimnames = list(NULL, dimnames(shap)[[3L]]))
}
