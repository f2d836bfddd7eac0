/* How much input is taken. docs/input.md states these limits, which lie far above real use. */
#ifndef BTE_BASE_LIMITS_H
#define BTE_BASE_LIMITS_H

struct bte_file_limit {
    const char *kind; /* for messages */
    double bytes;
    long lines; /* 0 for any number */
};

#define BTE_SETTINGS_FILE ((struct bte_file_limit){"a file of settings", 1e7, 0})
#define BTE_BAND_FILE ((struct bte_file_limit){"a table of bands", 2e8, 1000000})
#define BTE_DATA_FILE ((struct bte_file_limit){"a file of data", 2e9, 50000000})
#define BTE_MESH_FILE ((struct bte_file_limit){"a mesh", 3e10, 0})

#endif
