FC = gfortran
FFLAGS = -O2 -Wall

all: original ported

%: %.f90
	$(FC) $(FFLAGS) -o $@ $<
