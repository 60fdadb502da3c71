* The sizing benchmark's generic 0.18 um process, with variation. Every random input is standard normal.
* Mismatch follows Pelgrom's law: a device's threshold has a sigma of 3.5 mV, and its current factor
* one of 1%, each divided by the root of its gate's area in square microns.
* `process` moves all devices together: +1 is a slow die, with 15 mV more threshold and 3% less mobility.
.param process=0

.model nch nmos level=14 version=4.8 toxe=4n toxp=4n toxm=4n vth0={0.45+15m*process} k1=0.5 k2=0 k3=0
+ u0={0.032*(1-0.03*process)} vsat=1e5 ndep=4e17 lpe0=0 dvt0=0.5 eta0=0.02 pclm=1.0 pdiblc1=0.02
+ pdiblc2=0.002 pscbe2=1e-20 rdsw=250 cgso=0.3n cgdo=0.3n cjs=1m cjd=1m cjsws=0.1n cjswd=0.1n
.model pch pmos level=14 version=4.8 toxe=4n toxp=4n toxm=4n vth0={-0.45-15m*process} k1=0.5 k2=0 k3=0
+ u0={0.009*(1-0.03*process)} vsat=8e4 ndep=4e17 lpe0=0 dvt0=0.5 eta0=0.02 pclm=1.2 pdiblc1=0.02
+ pdiblc2=0.002 pscbe2=1e-20 rdsw=600 cgso=0.3n cgdo=0.3n cjs=1m cjd=1m cjsws=0.1n cjswd=0.1n

.subckt nfet d g s b w=1u l=1u dvt=0 dk=0
m1 d g s b nch w={w} l={l} ad={0.3u*w} as={0.3u*w} pd={0.6u+w} ps={0.6u+w}
+ delvto={3.5n*dvt/sqrt(w*l)} mulu0={1+10n*dk/sqrt(w*l)}
.ends
.subckt pfet d g s b w=1u l=1u dvt=0 dk=0
m1 d g s b pch w={w} l={l} ad={0.3u*w} as={0.3u*w} pd={0.6u+w} ps={0.6u+w}
+ delvto={3.5n*dvt/sqrt(w*l)} mulu0={1+10n*dk/sqrt(w*l)}
.ends

* The default tolerance would show as noise in an offset or a ratio of currents.
.options reltol=1e-6 vntol=1e-9 abstol=1e-15
