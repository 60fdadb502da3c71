<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="spring" guid="spring">
  <ModelExchange modelIdentifier="spring"/>
  <CoSimulation modelIdentifier="spring" canHandleVariableCommunicationStepSize="true"/>
  <TypeDefinitions>
    <SimpleType name="Fault">
      <Enumeration>
        <Item name="none" value="1"/><Item name="crash" value="2"/><Item name="hang" value="3"/>
        <Item name="error" value="4"/><Item name="terminate" value="5"/><Item name="discard" value="6"/>
      </Enumeration>
    </SimpleType>
  </TypeDefinitions>
  <DefaultExperiment stopTime="8" stepSize="0.005"/>
  <ModelVariables>
    <ScalarVariable name="x" valueReference="0" causality="output" initial="exact"><Real start="0" unit="m"/></ScalarVariable>
    <ScalarVariable name="body.v" valueReference="1" initial="exact"><Real start="0" unit="m/s"/></ScalarVariable>
    <ScalarVariable name="der(x)" valueReference="2"><Real derivative="1"/></ScalarVariable>
    <ScalarVariable name="der(body.v)" valueReference="3"><Real derivative="2" unit="m/s2"/></ScalarVariable>
    <ScalarVariable name="body.m" valueReference="4" causality="parameter" variability="fixed"><Real start="1" min="0.8" unit="kg"/></ScalarVariable>
    <ScalarVariable name="k" valueReference="5" causality="parameter" variability="fixed"><Real start="50"/></ScalarVariable>
    <ScalarVariable name="damping" valueReference="6" causality="parameter" variability="fixed"><Real start="4"/></ScalarVariable>
    <ScalarVariable name="force" valueReference="7" causality="input"><Real start="10"/></ScalarVariable>
    <ScalarVariable name="energy" valueReference="8" causality="output"><Real unit="N.m"/></ScalarVariable>
    <ScalarVariable name="springs" valueReference="0" causality="parameter" variability="fixed"><Integer start="2" min="1"/></ScalarVariable>
    <ScalarVariable name="fault" valueReference="1" causality="parameter" variability="fixed"><Enumeration declaredType="Fault" start="1"/></ScalarVariable>
    <ScalarVariable name="noise.fixedSeed" valueReference="2" causality="parameter" variability="fixed"><Integer start="7"/></ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs><Unknown index="1"/><Unknown index="9"/></Outputs>
    <Derivatives><Unknown index="3"/><Unknown index="4"/></Derivatives>
  </ModelStructure>
</fmiModelDescription>
