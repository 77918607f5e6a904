CREATE TABLE device_classes (class TEXT, devices INTEGER, allocated INTEGER, unavailable INTEGER, fragmented INTEGER, peak_share REAL, mean_share REAL, mean_fragmented_share REAL);
CREATE TABLE device_timeline (time REAL, class TEXT, devices INTEGER, allocated INTEGER, unavailable INTEGER, fragmented INTEGER);
