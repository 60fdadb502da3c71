# Usage: tclsh filter.tcl, beside filter.toml. The json package is part of Tcllib.
package require json

while 1 {
    try {
        set trial [json::json2dict [exec -ignorestderr simscout ask filter.toml --owner [pid]]]
    } trap CHILDSTATUS {- details} {
        exit [expr {[lindex [dict get $details -errorcode] end] != 4}]
    }
    set r [dict get $trial parameters r]
    set c [dict get $trial parameters c]
    set metrics {}
    dict for {corner inputs} [dict get $trial corners] {
        lappend metrics $corner.bw=[expr {1 / (6.2832 * $r * [dict get $inputs drift] * $c)}]
    }
    exec -ignorestderr simscout tell filter.toml [dict get $trial trial] {*}$metrics
}
