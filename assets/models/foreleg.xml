<mujoco model="foreleg">
  <!-- Generated from an anatomy table. Skeleton from NeuroMechFly (FlyGym 2.1.1, Apache-2.0, NeLy-EPFL). Moment arms from the muscle paths of FlyMimic (Apache-2.0): Özdil et al., arXiv:2509.06426. Fitted by flyleg-envs to measurements by Azevedo et al., eLife 56754, and Wang et al., eLife reviewed preprint 107390. -->
  <compiler angle="radian" fusestatic="true" inertiafromgeom="false" />
  <option timestep="0.0005" gravity="0 0 -9810" integrator="discrete">
    <flag contact="disable" island="disable" />
  </option>
  <statistic extent="4.496" />
  <visual>
    <global azimuth="-110" elevation="-10" />
    <headlight ambient="0.5 0.5 0.5" diffuse="0.55 0.55 0.55" specular="0.1 0.1 0.1" />
    <quality numslices="16" numstacks="10" />
  </visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="1 1 1" rgb2="0.85 0.88 0.92" width="32" height="32" />
  </asset>
  <default>
    <joint armature="0" damping="0.04" stiffness="0.86" solreflimit="0.002 1" solimplimit="0.9999 0.9999" />
    <geom contype="0" conaffinity="0" />
    <site size="0.008992" group="3" />
    <tendon width="0.010218" rgba="0.75 0.2 0.2 1" />
  </default>
  <worldbody>
    <body name="thorax" pos="0 0 4" quat="1 0 0 0">
      <inertial pos="-0.49 0 -0.09" mass="0.000307" diaginertia="2.5e-05 3e-05 3e-05" />
      <body name="coxa" pos="-0.161 0.172 -0.23" quat="1 0 0 0">
        <inertial pos="0.011 0.007 -0.23" mass="4.52e-06" diaginertia="4.69e-08 4.53e-08 1.13e-08" />
        <joint name="coxa_yaw" axis="1 0 0" range="-0.85 0.55" limited="true" springref="-0.25" />
        <joint name="coxa_pitch" axis="0 1 0" range="-0.7 1" limited="true" springref="0.4" stiffness="0.11" />
        <joint name="coxa_roll" axis="0 0 1" range="-0.55 2.15" limited="true" springref="0.7" />
        <body name="femur" pos="0 0 -0.365" quat="1 0 0 0">
          <inertial pos="-0.011 0.021 -0.396" mass="6.29e-06" diaginertia="2.15e-07 2.16e-07 1.19e-08" />
          <joint name="trochanter_pitch" axis="0 1 0" range="-3.1 -1.1" limited="true" springref="-2.25" />
          <joint name="femur_roll" axis="0 0 1" range="-0.4 2.45" limited="true" springref="0.3" />
          <site name="landmark_femur" />
          <body name="tibia" pos="0 0 -0.705" quat="1 0 0 0">
            <inertial pos="0.024 0.01 -0.317" mass="2.07e-06" diaginertia="4.34e-08 4.34e-08 1.83e-09" />
            <joint name="tibia_pitch" axis="0 1 0" range="0.2 2.75" limited="true" springref="1.55" stiffness="0.97" />
            <site name="landmark_tibia" />
            <body name="tarsus" pos="0 0 -0.518" quat="1 0 0 0">
              <inertial pos="0.009 -0.005 -0.309" mass="1e-06" diaginertia="3.59e-08 3.59e-08 3e-10" />
              <joint name="tarsus_pitch" axis="0 1 0" range="-2.2 0.4" limited="true" springref="-0.6" />
              <site name="landmark_tarsus" />
              <body name="claw" pos="0 0 -0.66" quat="1 0 0 0">
                <inertial pos="0 0 0" mass="1e-09" diaginertia="1e-13 1e-13 1e-13" />
                <site name="landmark_claw" />
              </body>
              <geom type="capsule" fromto="0 0 -0.02 0 0 -0.25" size="0.025" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.25 0 0 -0.45" size="0.021" rgba="0.66 0.44 0.18 1" />
              <geom type="capsule" fromto="0 0 -0.45 0 0 -0.65" size="0.017" rgba="0.66 0.44 0.18 1" />
            </body>
            <geom type="capsule" fromto="0 0 0 0 0 -0.51" size="0.036" rgba="0.86 0.62 0.26 0.3" />
            <geom type="ellipsoid" fromto="-0.018 0 -0.23 -0.014 0 -0.5" size="0.014" rgba="0.75 0.2 0.2 1" name="tarsus_depressor.muscle" group="1" />
            <geom type="ellipsoid" fromto="0.018 0 -0.28 0.014 0 -0.5" size="0.013" rgba="0.75 0.2 0.2 1" name="tarsus_levator.muscle" group="1" />
            <geom type="ellipsoid" fromto="0 0 -0.03 0 0 -0.28" size="0.016" rgba="0.75 0.2 0.2 1" name="long_tendon.muscle" group="1" />
          </body>
          <geom type="ellipsoid" fromto="0 0 0.06 0 0 -0.77" size="0.078" rgba="0.86 0.62 0.26 0.3" />
          <geom type="ellipsoid" fromto="-0.036 0 -0.15 -0.006 0 -0.66" size="0.024" rgba="0.75 0.2 0.2 1" name="tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0.034 0 -0.15 0.026 0 -0.68" size="0.021" rgba="0.75 0.2 0.2 1" name="tibia_extensor.muscle" group="1" />
          <geom type="ellipsoid" fromto="-0.046 0 -0.48 -0.018 0 -0.69" size="0.014" rgba="0.75 0.2 0.2 1" name="accessory_tibia_flexor.muscle" group="1" />
          <geom type="ellipsoid" fromto="0 -0.015 -0.02 0 0.015 -0.17" size="0.022" rgba="0.75 0.2 0.2 1" name="femur_reductor.muscle" group="1" />
        </body>
        <geom type="ellipsoid" fromto="0 0 0.07 0 0 -0.43" size="0.095" rgba="0.86 0.62 0.26 0.3" />
        <geom type="ellipsoid" fromto="0.017 -0.064 -0.124 0.025 -0.005 -0.358" size="0.02" rgba="0.75 0.2 0.2 1" name="trochanter_flexor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.026 0.046 -0.115 -0.033 -0.004 -0.363" size="0.02" rgba="0.75 0.2 0.2 1" name="sterno_tergo_trochanter_extensor_a.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.021 -0.075 -0.148 -0.034 -0.031 -0.369" size="0.02" rgba="0.75 0.2 0.2 1" name="sterno_tergo_trochanter_extensor_b.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.019 0.043 -0.172 0.017 -0.012 -0.345" size="0.02" rgba="0.75 0.2 0.2 1" name="accessory_trochanter_flexor.muscle" group="1" />
        <geom type="ellipsoid" fromto="-0.038 0.036 -0.282 -0.013 0.014 -0.37" size="0.02" rgba="0.75 0.2 0.2 1" name="trochanter_extensor.muscle" group="1" />
        <geom type="ellipsoid" fromto="0.031 0.01 -0.046 0.033 -0.004 -0.343" size="0.02" rgba="0.75 0.2 0.2 1" name="trochanter_flexor_a.muscle" group="1" />
      </body>
      <site name="origin" pos="-0.161 0.172 -0.23" />
      <camera name="leg" pos="1.3227 3.3192 -0.3424" xyaxes="-1 0.35 0 -0.05 -0.14 1" fovy="42" />
      <geom type="ellipsoid" pos="-0.47 0 -0.03" euler="0 0 0" size="0.56 0.42 0.46" rgba="0.78 0.55 0.24 0.35" />
      <geom type="ellipsoid" pos="-0.47 0 0.15" euler="0 0 0" size="0.52 0.39 0.33" rgba="0.68 0.47 0.2 1" />
      <geom type="ellipsoid" pos="-0.93 0 0.24" euler="0 0 0" size="0.2 0.17 0.1" rgba="0.68 0.47 0.2 1" />
      <geom type="ellipsoid" pos="0.28 0 0.02" euler="0 0 0" size="0.21 0.33 0.29" rgba="0.8 0.6 0.3 1" />
      <geom type="ellipsoid" pos="0.29 0.24 0.04" euler="0 0 0" size="0.17 0.15 0.23" rgba="0.7 0.1 0.06 1" />
      <geom type="ellipsoid" pos="0.29 -0.24 0.04" euler="0 0 0" size="0.17 0.15 0.23" rgba="0.7 0.1 0.06 1" />
      <geom type="ellipsoid" fromto="0.46 0.06 0.14 0.55 0.08 -0.06" size="0.045" rgba="0.6 0.4 0.18 1" />
      <geom type="ellipsoid" fromto="0.46 -0.06 0.14 0.55 -0.08 -0.06" size="0.045" rgba="0.6 0.4 0.18 1" />
      <geom type="capsule" fromto="0.53 0.09 0.04 0.68 0.25 0.15" size="0.006" rgba="0.2 0.13 0.08 1" />
      <geom type="capsule" fromto="0.53 -0.09 0.04 0.68 -0.25 0.15" size="0.006" rgba="0.2 0.13 0.08 1" />
      <geom type="capsule" fromto="0.32 0 -0.2 0.37 0 -0.33" size="0.07" rgba="0.85 0.7 0.45 1" />
      <geom type="ellipsoid" fromto="-0.85 0 -0.08 -2.25 0 -0.29" size="0.4" rgba="0.88 0.7 0.38 1" />
      <geom type="ellipsoid" fromto="-1.112 0 -0.119 -1.428 0 -0.167" size="0.378" rgba="0.27 0.16 0.08 1" />
      <geom type="ellipsoid" fromto="-1.326 0 -0.151 -1.662 0 -0.202" size="0.408" rgba="0.27 0.16 0.08 1" />
      <geom type="ellipsoid" fromto="-1.55 0 -0.185 -1.886 0 -0.235" size="0.398" rgba="0.27 0.16 0.08 1" />
      <geom type="ellipsoid" fromto="-1.731 0 -0.212 -2.265 0 -0.292" size="0.32" rgba="0.27 0.16 0.08 1" />
      <geom type="ellipsoid" pos="-1.65 0.3 0.33" euler="-0.3 0 -0.08" size="1.05 0.36 0.008" rgba="0.75 0.82 0.9 0.45" />
      <geom type="ellipsoid" pos="-1.65 -0.3 0.33" euler="0.3 0 0.08" size="1.05 0.36 0.008" rgba="0.75 0.82 0.9 0.45" />
      <geom type="capsule" fromto="-0.6 0.33 0.3 -1.2 0.56 0.255" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-1.2 0.56 0.255 -1.9 0.65 0.23" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-1.9 0.65 0.23 -2.45 0.57 0.265" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-0.6 -0.33 0.3 -1.2 -0.56 0.255" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-1.2 -0.56 0.255 -1.9 -0.65 0.23" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="capsule" fromto="-1.9 -0.65 0.23 -2.45 -0.57 0.265" size="0.007" rgba="0.45 0.33 0.2 1" />
      <geom type="ellipsoid" fromto="-0.85 0.3 0.02 -1.02 0.46 0.06" size="0.04" rgba="0.92 0.82 0.6 1" />
      <geom type="ellipsoid" fromto="-0.85 -0.3 0.02 -1.02 -0.46 0.06" size="0.04" rgba="0.92 0.82 0.6 1" />
      <geom type="capsule" fromto="-0.13 -0.18 -0.25 -0.1 -0.25 -0.68" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.1 -0.25 -0.68 0.4 -0.55 -0.7" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="0.4 -0.55 -0.7 0.55 -0.7 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.53 0.13 -0.45 -0.6 0.2 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.6 0.2 -0.66 -0.72 0.85 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.72 0.85 -0.55 -0.85 1.1 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.53 -0.13 -0.45 -0.6 -0.2 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.6 -0.2 -0.66 -0.72 -0.85 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.72 -0.85 -0.55 -0.85 -1.1 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.75 0.09 -0.42 -0.87 0.16 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.87 0.16 -0.66 -1.45 0.65 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-1.45 0.65 -0.55 -1.9 0.85 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.75 -0.09 -0.42 -0.87 -0.16 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.87 -0.16 -0.66 -1.45 -0.65 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-1.45 -0.65 -0.55 -1.9 -0.85 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="ellipsoid" fromto="-0.145 0.23 -0.076 -0.11 0.135 -0.208" size="0.022" rgba="0.75 0.2 0.2 1" name="tergopleural_promotor_a.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.054 0.146 0.095 -0.144 0.162 -0.238" size="0.022" rgba="0.75 0.2 0.2 1" name="tergopleural_promotor_b.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.173 0.333 -0.013 -0.189 0.224 -0.209" size="0.022" rgba="0.75 0.2 0.2 1" name="pleural_remotor_and_abductor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.102 0.067 -0.189 -0.139 0.155 -0.258" size="0.022" rgba="0.75 0.2 0.2 1" name="pleural_promotor.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.145 -0.031 -0.261 -0.184 0.145 -0.311" size="0.022" rgba="0.75 0.2 0.2 1" name="sternal_anterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.223 0.128 -0.212 -0.22 0.216 -0.268" size="0.022" rgba="0.75 0.2 0.2 1" name="sternal_posterior_rotator.muscle" group="1" />
      <geom type="ellipsoid" fromto="-0.255 -0.022 -0.283 -0.176 0.133 -0.35" size="0.022" rgba="0.75 0.2 0.2 1" name="sternal_adductor.muscle" group="1" />
    </body>
  </worldbody>
  <tendon>
    <fixed name="tergopleural_promotor_a">
      <joint joint="coxa_yaw" coef="0.0306" />
      <joint joint="coxa_pitch" coef="0.0272" />
      <joint joint="coxa_roll" coef="-0.0085" />
    </fixed>
    <fixed name="tergopleural_promotor_b">
      <joint joint="coxa_yaw" coef="0.0095" />
      <joint joint="coxa_pitch" coef="0.0158" />
      <joint joint="coxa_roll" coef="0.0013" />
    </fixed>
    <fixed name="pleural_remotor_and_abductor">
      <joint joint="coxa_yaw" coef="-0.054" />
      <joint joint="coxa_pitch" coef="-0.0252" />
      <joint joint="coxa_roll" coef="-0.0142" />
    </fixed>
    <fixed name="pleural_promotor">
      <joint joint="coxa_yaw" coef="0.0271" />
      <joint joint="coxa_pitch" coef="0.016" />
      <joint joint="coxa_roll" coef="0.0207" />
    </fixed>
    <fixed name="sternal_anterior_rotator">
      <joint joint="coxa_yaw" coef="0.0666" />
      <joint joint="coxa_pitch" coef="0.0202" />
      <joint joint="coxa_roll" coef="0.0012" />
    </fixed>
    <fixed name="sternal_posterior_rotator">
      <joint joint="coxa_yaw" coef="0.0195" />
      <joint joint="coxa_pitch" coef="-0.0326" />
      <joint joint="coxa_roll" coef="-0.0355" />
    </fixed>
    <fixed name="sternal_adductor">
      <joint joint="coxa_yaw" coef="0.0831" />
      <joint joint="coxa_pitch" coef="-0.0612" />
      <joint joint="coxa_roll" coef="0.0621" />
    </fixed>
    <fixed name="trochanter_flexor_b">
      <joint joint="trochanter_pitch" coef="0.0247" />
      <joint joint="femur_roll" coef="-0.0103" />
    </fixed>
    <fixed name="sterno_tergo_trochanter_extensor_a">
      <joint joint="trochanter_pitch" coef="-0.03" />
      <joint joint="femur_roll" coef="-0.003" />
    </fixed>
    <fixed name="sterno_tergo_trochanter_extensor_b">
      <joint joint="trochanter_pitch" coef="-0.0369" />
      <joint joint="femur_roll" coef="-0.0147" />
    </fixed>
    <fixed name="accessory_trochanter_flexor">
      <joint joint="trochanter_pitch" coef="0.0164" />
      <joint joint="femur_roll" coef="-0.0204" />
    </fixed>
    <fixed name="trochanter_extensor">
      <joint joint="trochanter_pitch" coef="-0.0065" />
      <joint joint="femur_roll" coef="0.0114" />
    </fixed>
    <fixed name="trochanter_flexor_a">
      <joint joint="trochanter_pitch" coef="0.0334" />
      <joint joint="femur_roll" coef="-0.0173" />
    </fixed>
    <fixed name="tibia_flexor">
      <joint joint="tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="tibia_extensor">
      <joint joint="tibia_pitch" coef="0.0325" />
    </fixed>
    <fixed name="accessory_tibia_flexor">
      <joint joint="tibia_pitch" coef="-0.0143" />
    </fixed>
    <fixed name="femur_reductor">
      <joint joint="femur_roll" coef="0.02" />
    </fixed>
    <fixed name="tarsus_depressor">
      <joint joint="tarsus_pitch" coef="-0.012" />
    </fixed>
    <fixed name="tarsus_levator">
      <joint joint="tarsus_pitch" coef="0.012" />
    </fixed>
    <fixed name="long_tendon">
      <joint joint="tarsus_pitch" coef="-0.01" />
    </fixed>
  </tendon>
  <actuator>
    <general name="tergopleural_promotor_a" tendon="tergopleural_promotor_a" ctrlrange="0 1" lengthrange="-0.039319999999999994 0.06517999999999999" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 725.4 1 0.35 1.6 15.95 0.1 1.8" biasprm="0.5 1 725.4 1 0.35 1.6 15.95 0.1 1.8" />
    <general name="tergopleural_promotor_b" tendon="tergopleural_promotor_b" ctrlrange="0 1" lengthrange="-0.014575000000000005 0.034254999999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1390 1 0.35 1.6 16.08 0.1 1.8" biasprm="0.5 1 1390 1 0.35 1.6 16.08 0.1 1.8" />
    <general name="pleural_remotor_and_abductor" tendon="pleural_remotor_and_abductor" ctrlrange="0 1" lengthrange="-0.10042000000000001 0.056879999999999986" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1400 1 0.35 1.6 15.53 0.1 1.8" biasprm="0.5 1 1400 1 0.35 1.6 15.53 0.1 1.8" />
    <general name="pleural_promotor" tendon="pleural_promotor" ctrlrange="0 1" lengthrange="-0.031185000000000018 0.07061499999999998" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1565 1 0.35 1.6 21.71 0.1 1.8" biasprm="0.5 1 1565 1 0.35 1.6 21.71 0.1 1.8" />
    <general name="sternal_anterior_rotator" tendon="sternal_anterior_rotator" ctrlrange="0 1" lengthrange="-0.09263000000000005 0.10006999999999994" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 53.91 1 0.35 1.6 15.04 0.1 1.8" biasprm="0.5 1 53.91 1 0.35 1.6 15.04 0.1 1.8" />
    <general name="sternal_posterior_rotator" tendon="sternal_posterior_rotator" ctrlrange="0 1" lengthrange="-0.09696500000000002 0.040134999999999976" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 535.7 1 0.35 1.6 16.26 0.1 1.8" biasprm="0.5 1 535.7 1 0.35 1.6 16.26 0.1 1.8" />
    <general name="sternal_adductor" tendon="sternal_adductor" ctrlrange="0 1" lengthrange="-0.12868500000000005 0.17251499999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 209.4 1 0.35 1.6 15.5 0.1 1.8" biasprm="0.5 1 209.4 1 0.35 1.6 15.5 0.1 1.8" />
    <general name="trochanter_flexor_b" tendon="trochanter_flexor_b" ctrlrange="0 1" lengthrange="-0.09726499999999999 -0.021565" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1949 1 0.35 1.6 19.76 0.1 1.8" biasprm="0.5 1 1949 1 0.35 1.6 19.76 0.1 1.8" />
    <general name="sterno_tergo_trochanter_extensor_a" tendon="sterno_tergo_trochanter_extensor_a" ctrlrange="0 1" lengthrange="0.022699999999999998 0.11420000000000002" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2067 1 0.35 1.6 24 0.1 1.8" biasprm="0.5 1 2067 1 0.35 1.6 24 0.1 1.8" />
    <general name="sterno_tergo_trochanter_extensor_b" tendon="sterno_tergo_trochanter_extensor_b" ctrlrange="0 1" lengthrange="0.028214999999999962 0.14051499999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 449.6 1 0.35 1.6 17.49 0.1 1.8" biasprm="0.5 1 449.6 1 0.35 1.6 17.49 0.1 1.8" />
    <general name="accessory_trochanter_flexor" tendon="accessory_trochanter_flexor" ctrlrange="0 1" lengthrange="-0.09172 -0.013819999999999999" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 51.65 1 0.35 1.6 15 0.1 1.8" biasprm="0.5 1 51.65 1 0.35 1.6 15 0.1 1.8" />
    <general name="trochanter_extensor" tendon="trochanter_extensor" ctrlrange="0 1" lengthrange="0.0015249999999999986 0.043344999999999995" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2412 1 0.35 1.6 18.12 0.1 1.8" biasprm="0.5 1 2412 1 0.35 1.6 18.12 0.1 1.8" />
    <general name="trochanter_flexor_a" tendon="trochanter_flexor_a" ctrlrange="0 1" lengthrange="-0.12984000000000004 -0.02784000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 711.8 1 0.35 1.6 15.41 0.1 1.8" biasprm="0.5 1 711.8 1 0.35 1.6 15.41 0.1 1.8" />
    <general name="tibia_flexor" tendon="tibia_flexor" ctrlrange="0 1" lengthrange="-0.06143499999999999 -0.013765" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2890 1 0.35 1.6 17.75 0.1 1.8" biasprm="0.5 1 2890 1 0.35 1.6 17.75 0.1 1.8" />
    <general name="tibia_extensor" tendon="tibia_extensor" ctrlrange="0 1" lengthrange="0.00437499999999999 0.11067499999999997" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2352 1 0.35 1.6 21.34 0.1 1.8" biasprm="0.5 1 2352 1 0.35 1.6 21.34 0.1 1.8" />
    <general name="accessory_tibia_flexor" tendon="accessory_tibia_flexor" ctrlrange="0 1" lengthrange="-0.053925 -0.00906499999999999" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 830.9 1 0.35 1.6 15.56 0.1 1.8" biasprm="0.5 1 830.9 1 0.35 1.6 15.56 0.1 1.8" />
    <general name="femur_reductor" tendon="femur_reductor" ctrlrange="0 1" lengthrange="-0.017799999999999983 0.04890000000000003" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1821 1 0.35 1.6 17.54 0.1 1.8" biasprm="0.5 1 1821 1 0.35 1.6 17.54 0.1 1.8" />
    <general name="tarsus_depressor" tendon="tarsus_depressor" ctrlrange="0 1" lengthrange="-0.00544 0.026399999999999993" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 3085 1 0.35 1.6 16.87 0.1 1.8" biasprm="0.5 1 3085 1 0.35 1.6 16.87 0.1 1.8" />
    <general name="tarsus_levator" tendon="tarsus_levator" ctrlrange="0 1" lengthrange="-0.02708999999999999 0.00741" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 2548 1 0.35 1.6 16.18 0.1 1.8" biasprm="0.5 1 2548 1 0.35 1.6 16.18 0.1 1.8" />
    <general name="long_tendon" tendon="long_tendon" ctrlrange="0 1" lengthrange="-0.005749999999999998 0.022" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.012 0.009" gainprm="0.5 1 1074 1 0.35 1.6 15.2 0.1 1.8" biasprm="0.5 1 1074 1 0.35 1.6 15.2 0.1 1.8" />
  </actuator>
  <keyframe>
    <key name="default" qpos="-0.25 0.4 0.7 -2.25 0.3 1.55 -0.6" />
  </keyframe>
</mujoco>
