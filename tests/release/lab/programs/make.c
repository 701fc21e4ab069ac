#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int most = atoi(argv[1]), seed = atoi(argv[2]);
    printf("%d %d\n", seed % most, seed / most % most);
    return 0;
}
