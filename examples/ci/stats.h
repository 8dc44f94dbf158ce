void stats_add(long bytes);
long stats_total(void);
