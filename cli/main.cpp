#include "cli/command.h"

int main(int argc, char** argv) { return wavecheck::dispatch({argv + 1, argv + argc}); }
