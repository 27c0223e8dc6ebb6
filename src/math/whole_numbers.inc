/* What integers and flags share: they are all finite. */

FN flag M(isfinite)(T a) {
    (void)a;
    return 1;
}

FN flag M(isinf)(T a) {
    return !M(isfinite)(a);
}

FN flag M(isnan)(T a) {
    return !M(isfinite)(a);
}
