# Makes data/passengers.rda from the CRAN package titanic (CC0).
# Run from the package root: Rscript data-raw/passengers.R

# The rows that scikit-learn's train_test_split(test_size = 0.2, random_state = 65) holds out.
test_ids <- c(
  3, 4, 7, 12, 14, 15, 19, 21, 22, 24, 25, 26, 40, 42, 60, 74, 75, 76, 79, 89, 93, 95, 98, 106,
  114, 120, 121, 130, 133, 142, 146, 156, 168, 179, 184, 185, 194, 198, 201, 209, 212, 217, 218,
  219, 222, 227, 228, 233, 234, 239, 240, 245, 273, 279, 282, 290, 294, 300, 306, 309, 318, 321,
  327, 333, 347, 361, 364, 370, 380, 394, 395, 419, 422, 431, 441, 443, 447, 453, 454, 456, 468,
  470, 472, 477, 480, 481, 499, 506, 510, 526, 527, 544, 560, 568, 570, 573, 589, 592, 593, 601,
  606, 626, 645, 652, 653, 655, 664, 666, 671, 673, 680, 682, 691, 697, 703, 707, 708, 713, 722,
  736, 737, 748, 756, 760, 764, 775, 776, 780, 805, 809, 815, 817, 828, 831, 834, 842, 848, 851,
  867, 868, 870, 882, 886
)

known <- subset(titanic::titanic_train, !is.na(Age) & Embarked != "")
passengers <- with(known, data.frame(
  class = Pclass, male = as.integer(Sex == "male"), age = Age, siblings_spouses = SibSp,
  parents_children = Parch, fare = Fare, survived = Survived, test = PassengerId %in% test_ids
))
save(passengers, file = "data/passengers.rda", compress = "xz")
