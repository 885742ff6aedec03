// Tests of the engine without R, on the Catch header that testthat ships.
#define CATCH_CONFIG_MAIN
#include <testthat/vendor/catch.h>
